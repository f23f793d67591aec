select
    source,
    cluster,
    job_id,
    job_key,
    user_id,
    virtual_cluster,
    source_status,
    submitted_at,
    case lower(source_status)
        when 'pass' then 'completed'
        when 'killed' then 'cancelled'
        when 'failed' then 'failed'
        else 'unknown'
    end as status
from {{ ref('int_philly__log') }}
