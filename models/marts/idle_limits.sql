{{ config(
    materialized='incremental', meta={'slice_by': 'source', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- A limit takes back a span's GPUs on one machine for the part of an idle run that is longer than the limit.
with limits as (
    select unnest([10, 30, 60, 120]) as limit_minutes
),

observed as (
    select
        source,
        count(distinct job_key) as observed_jobs,
        sum(observed_gpu_hours) as observed_gpu_hours
    from {{ this_slice('idle_fractions') }}
    where observed_machine_minutes > 0
    group by source
),

hits as (
    select
        runs.source,
        limits.limit_minutes,
        runs.job_key,
        runs.position in ('start', 'middle') as resumes,
        (runs.idle_minutes - limits.limit_minutes) * runs.gpus / 60 as gpu_hours
    from {{ this_slice('idle_runs') }} as runs
    inner join limits on runs.idle_minutes > limits.limit_minutes
)

select
    observed.source,
    limits.limit_minutes,
    observed.observed_jobs,
    observed.observed_gpu_hours,
    count(distinct hits.job_key) as jobs_hit,
    count(distinct if(hits.resumes, hits.job_key, null)) as resumed_jobs_hit,
    coalesce(sum(hits.gpu_hours), 0) as reclaimed_gpu_hours,
    sum(if(not hits.resumes, hits.gpu_hours, 0)) as reclaimed_tail_gpu_hours
from observed
cross join limits
left join hits using (source, limit_minutes)
group by all
