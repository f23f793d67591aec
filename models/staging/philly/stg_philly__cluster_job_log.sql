select
    position,
    jobid as job_id,
    "user" as user_id,
    vc as virtual_cluster,
    status as source_status,
    submitted_time as submitted_at,
    start_times,
    end_times,
    detail_attempts,
    detail_machines,
    detail_gpus
from {{ source('philly', 'cluster_job_log') }}
