select
    line,
    instance_sn as job_id,
    app_name as workload_id,
    role,
    if(gpu_request >= 0, gpu_request, null) as gpus,
    cpu_request as cpu_cores,
    memory_request as memory_gib,
    round(creation_time) as submit_offset_s,
    round(scheduled_time) as scheduled_offset_s,
    round(deletion_time) as deleted_offset_s
from {{ source('dlrm', 'disaggregated_dlrm_trace') }}
