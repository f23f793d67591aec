with lines as (
    select * from {{ ref('stg_slurm__capacity') }}
),

files as (
    select
        cluster,
        revision,
        min(day) as first_day,
        max(day) as last_day
    from lines
    group by all
),

-- A newer file has the last word on the dates from its first to its last.
changes as (
    select
        lines.cluster,
        lines.day,
        arg_max_null(lines.gpus, lines.line) as gpus
    from lines
    anti join files
        on
            lines.cluster = files.cluster
            and lines.revision < files.revision
            and lines.day between files.first_day and files.last_day
    group by all
),

-- An export has the jobs that were alive in its period, so that period runs from about the first end to the last
-- submission. Outside it the export has some long jobs only, and capacity there would understate the load.
periods as (
    select
        cluster,
        least(coalesce(min(ended_at), min(submitted_at)), max(submitted_at))::date as first_day,
        greatest(min(ended_at), max(submitted_at))::date as last_day
    from {{ ref('stg_slurm__sacct') }}
    group by cluster, revision, file_number
),

marked_days as (
    select
        cluster,
        unnest(generate_series(first_day, last_day, interval 1 day))::date as day,
        true as is_logged
    from periods
    union all
    select
        cluster,
        day,
        false as is_logged
    from changes
),

days as (
    select
        cluster,
        day,
        bool_or(is_logged) as is_logged
    from marked_days
    group by all
),

sized as (
    select
        days.*,
        changes.gpus
    from days
    asof inner join changes on days.cluster = changes.cluster and days.day >= changes.day
)

select
    'slurm' as source,
    sized.cluster,
    sized.day + to_hours(hours.range) as hour_start,
    {{ trace_hour('hour_start') }} as trace_hour,
    sized.gpus as capacity_gpu_hours,
    sized.is_logged
from sized
cross join range(24) as hours
where sized.gpus is not null
