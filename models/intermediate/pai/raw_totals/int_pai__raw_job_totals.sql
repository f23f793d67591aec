with spans as (
    select
        min(start_time) as start_s,
        max(usable_end) as end_s,
        fsum(gpu_seconds) as gpu_seconds
    from {{ ref('int_pai__raw_instances') }}
    group by job
)

select
    'pai' as source,
    'pai' as cluster,
    count(*) as jobs,
    count(*) filter (upper(status) = 'TERMINATED') as completed_jobs,
    min(start_time) filter (start_time > 0) as first_submit_s,
    favg(start_time) filter (start_time > 0) as mean_submit_s
from {{ source('pai', 'job_table') }}
union all by name
select
    'pai' as source,
    'pai' as cluster,
    count(*) as spans,
    fsum(gpu_seconds) as gpu_seconds,
    min(start_s) as first_start_s,
    favg(start_s) as mean_start_s,
    max(end_s) as last_end_s
from spans
