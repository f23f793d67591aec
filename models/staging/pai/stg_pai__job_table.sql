select
    line,
    job_name as job_id,
    inst_id as tag_id,
    "user" as user_id,
    status as source_status,
    nullif(start_time, 0) as submit_offset_s
from {{ source('pai', 'job_table') }}
