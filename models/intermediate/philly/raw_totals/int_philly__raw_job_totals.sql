with jobs as (
    select
        count(*) as jobs,
        count(*) filter (lower(status) = 'pass') as completed_jobs,
        epoch(min(submitted_time)) as first_submit_s,
        favg(epoch(submitted_time)) as mean_submit_s
    from {{ source('philly', 'cluster_job_log') }}
),

attempts as (
    select
        unnest(start_times) as start_time,
        unnest(end_times) as end_time
    from {{ source('philly', 'cluster_job_log') }}
),

spans as (
    select
        count(*) as spans,
        epoch(min(start_time)) as first_start_s,
        favg(epoch(start_time)) as mean_start_s,
        epoch(max(end_time)) as last_end_s
    from attempts
)

select
    'philly' as source,
    'philly' as cluster,
    *,
    (select fsum(len(places) * epoch(end_time - start_time)) from {{ ref('int_philly__raw_gpus') }}) as gpu_seconds
from jobs
cross join spans
