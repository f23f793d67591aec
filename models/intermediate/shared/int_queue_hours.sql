{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- Arrivals and waiting GPUs, for each cluster and hour that has either.
with jobs as not materialized (
    select * from {{ this_slice('jobs') }}
    where submitted_at is not null
),

waits as (
    select
        source,
        cluster,
        gpus,
        submitted_at,
        started_at,
        {{ each_hour('submitted_at', 'started_at') }} as trace_hour
    from jobs
    where gpus > 0 and started_at > submitted_at
)

select
    source,
    cluster,
    trace_hour,
    sum(gpus * {{ hours_within('submitted_at', 'started_at') }}) as queued_gpu_hours
from waits
group by all
union all by name
select
    source,
    cluster,
    {{ trace_hour('submitted_at') }} as trace_hour,
    count(*) as jobs_submitted
from jobs
group by all
