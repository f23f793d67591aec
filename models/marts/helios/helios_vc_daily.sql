with jobs as not materialized (
    select * from {{ this_slice('jobs') }}
    where source = 'helios' and gpus > 0
),

job_days as (
    select
        cluster,
        virtual_cluster,
        gpus,
        started_at,
        ended_at,
        unnest(generate_series(date_trunc('day', started_at)::timestamp, ended_at, interval 1 day)) as midnight
    from jobs
    where run_s > 0
),

parts as (
    select
        cluster,
        day,
        virtual_cluster,
        gpus as capacity_gpus
    from {{ ref('int_helios__quotas') }}
    union all by name
    select
        cluster,
        virtual_cluster,
        midnight::date as day,
        sum(
            gpus * {{ seconds_between('greatest(started_at, midnight)', 'least(ended_at, midnight + interval 1 day)') }}
        ) / 3600 as held_gpu_hours
    from job_days
    where midnight < ended_at
    group by all
    union all by name
    select
        cluster,
        virtual_cluster,
        submitted_at::date as day,
        count(*) as gpu_jobs_submitted,
        avg(wait_s) as mean_wait_s,
        median(wait_s) as median_wait_s,
        max(wait_s) as max_wait_s
    from jobs
    where submitted_at is not null
    group by all
),

days as (
    select
        cluster,
        virtual_cluster,
        day,
        max(columns(* exclude (cluster, virtual_cluster, day))),
        count(max(gpu_jobs_submitted)) over (partition by cluster) > 0 as has_log
    from parts
    group by cluster, virtual_cluster, day
)

select
    'helios' as source,
    cluster,
    virtual_cluster,
    day,
    capacity_gpus,
    if(has_log, coalesce(held_gpu_hours, 0), null) as held_gpu_hours,
    if(has_log, coalesce(days.held_gpu_hours, 0), null) / nullif(24 * capacity_gpus, 0) as held_fraction,
    if(has_log, coalesce(gpu_jobs_submitted, 0), null) as gpu_jobs_submitted,
    mean_wait_s,
    median_wait_s,
    max_wait_s
from days
