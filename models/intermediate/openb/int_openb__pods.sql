select
    'openb' as source,
    'openb' as cluster,
    *,
    {{ job_key("'openb'", 'job_id', 'row_number() over (partition by job_id order by submit_offset_s, line)') }}
        as job_key,
    case
        when lower(source_status) = 'succeeded' then 'completed'
        when lower(source_status) = 'failed' then 'failed'
        -- Observation ended at this second. A file's own latest time will not do, since some lists have no such pod.
        when lower(source_status) in ('running', 'pending') and end_offset_s = 12902960 then 'unfinished'
        else 'unknown'
    end as status
from {{ ref('stg_openb__pod_list') }}
