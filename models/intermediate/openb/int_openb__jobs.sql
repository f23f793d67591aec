select
    source,
    cluster,
    job_id,
    job_key,
    status,
    source_status,
    priority,
    submit_offset_s,
    gpus as requested_gpus
from {{ ref('int_openb__pods') }}
