select
    source,
    cluster,
    job_id,
    job_key,
    user_id,
    status,
    source_status,
    submitted_at,
    job_type,
    gpu_model
from {{ ref('int_acme__log') }}
