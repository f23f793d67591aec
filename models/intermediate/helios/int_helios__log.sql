select
    'helios' as source,
    jobs.*,
    {{ job_key("'helios'", 'jobs.cluster', 'jobs.job_id', 'coalesce(repeats.occurrence, 1)') }} as job_key
from {{ ref('stg_helios__cluster_log') }} as jobs
left join {{ ref('int_helios__repeated_ids') }} as repeats using (cluster, line)
