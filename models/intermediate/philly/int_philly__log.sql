select
    'philly' as source,
    'philly' as cluster,
    *,
    case lower(source_status)
        when 'pass' then 'completed'
        when 'killed' then 'cancelled'
        when 'failed' then 'failed'
        else 'unknown'
    end as status,
    {{ job_key("'philly'", 'job_id', 'row_number() over (partition by job_id order by submitted_at, position)') }}
        as job_key
from {{ ref('stg_philly__cluster_job_log') }}
