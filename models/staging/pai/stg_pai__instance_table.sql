select
    job_name as job_id,
    task_name,
    worker_name,
    machine as machine_id,
    nullif(start_time, 0) as start_offset_s,
    nullif(end_time, 0) as end_offset_s,
    coalesce(end_offset_s >= start_offset_s, false) as is_usable
from {{ source('pai', 'instance_table') }}
