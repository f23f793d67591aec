select
    source,
    cluster,
    job_id,
    job_key,
    workload_id,
    status,
    submit_offset_s,
    job_type,
    priority,
    'rec' as model
from {{ ref('int_dlrm__instances') }}
