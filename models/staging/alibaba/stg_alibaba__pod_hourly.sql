{{ config(meta={'slice_by': 'day'}) }}

select
    day,
    hour,
    24::bigint * day + hour as trace_hour,
    pod_id,
    workload_id,
    server_id as machine_id,
    cluster_id as cluster,
    coalesce(state_public = 'Standby', false) as is_standby,
    gpu_spec_public as gpu_model,
    priority_class as priority,
    job_type_public as job_type,
    model_type_public as model_type,
    is_genai_request as is_genai,
    ready_status as is_ready,
    gpu_request as requested_gpus,
    gpu_mem_request / 1073741824 as requested_gpu_memory_gib,
    cpu_request_cores as requested_cpu_cores,
    greatest(used_gpu_hours, 0) as gpu_hours,
    if(avg_gpu_sm_util is null, null, gpu_hours) as observed_gpu_hours,
    (avg_gpu_sm_util = 0)::integer * gpu_hours as idle_gpu_hours,
    -- The published value is a sum over the pod's GPUs.
    avg_gpu_sm_util as summed_gpu_util_pct,
    if(gpu_request > 0, avg_gpu_sm_util / gpu_request, null) as gpu_util_pct,
    avg_gpu_mem_gib as gpu_memory_gib,
    avg_cpu_request_util as cpu_util_fraction,
    avg_memory_util as memory_util_fraction,
    if(schedule_delay_sec >= 0, schedule_delay_sec, null) as schedule_delay_s,
    if(ready_delay_sec >= 0, ready_delay_sec, null) as ready_delay_s
from {{ source('alibaba', 'pod_hourly') }}
