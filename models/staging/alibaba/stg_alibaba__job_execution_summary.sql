select
    line,
    pod_id,
    workload_id,
    server_id as machine_id,
    gpu_spec_public as gpu_model,
    priority_class as priority,
    job_type_public as job_type,
    model_type_public as model_type,
    gpu_request as gpus,
    duration_hours as run_hours,
    if(schedule_delay_sec >= 0, schedule_delay_sec, null) as schedule_delay_s,
    if(ready_delay_sec >= 0, ready_delay_sec, null) as ready_delay_s
from {{ source('alibaba', 'job_execution_summary') }}
