select
    source,
    cluster,
    job_id,
    job_key,
    user_id,
    virtual_cluster,
    source_status,
    submitted_at,
    status
from {{ ref('int_philly__log') }}
