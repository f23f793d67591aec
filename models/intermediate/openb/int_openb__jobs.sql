select
    source,
    cluster,
    job_id,
    job_key,
    status,
    source_status,
    priority,
    submit_offset_s
from {{ ref('int_openb__pods') }}
