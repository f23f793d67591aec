select
    cluster,
    line,
    job_id,
    "user" as user_id,
    if(gpu_num >= 0, gpu_num, null) as gpus,
    cpu_num as cpu_cores,
    node_num as nodes,
    type as job_type,
    state as source_status,
    submit_time as submitted_at,
    start_time as started_at,
    end_time as ended_at
from {{ source('acme', 'job_trace') }}
