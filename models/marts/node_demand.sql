{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['placements']}) }}

with spans as not materialized (
    select * from {{ this_slice('job_spans') }}
    where gpus > 0 and run_s > 0 and start_offset_s is not null
),

hours as (
    select * from {{ this_slice('hourly_cluster_usage') }}
    where source in (select distinct spans.source from spans)
),

logged_hours as (
    select
        source,
        cluster,
        count(hour_start) > 0 as has_dates,
        unnest(generate_series(min(trace_hour), max(trace_hour))) as trace_hour
    from hours
    where held_gpu_hours is not null
    group by source, cluster
),

steps as (
    select
        logged_hours.*,
        hours.capacity_gpu_hours,
        unnest(range(logged_hours.trace_hour * 6, logged_hours.trace_hour * 6 + 6)) as step
    from logged_hours
    left join hours using (source, cluster, trace_hour)
    where hours.source is null or hours.held_gpu_hours is not null
),

-- Each step's start is a change of nothing, so that a step in which no job starts or ends has a level too.
changes as (
    select
        source,
        cluster,
        unnest([start_offset_s, end_offset_s]) as moment_s,
        unnest([gpus, -gpus]) as gpus
    from spans
    union all
    select
        source,
        cluster,
        step * 600 as moment_s,
        0 as gpus
    from steps
),

-- Millionths of a GPU add up exactly, where fractions would leave a remainder that rounds up to a node.
levels as (
    select
        source,
        cluster,
        floor(moment_s / 600)::bigint as step,
        sum(sum((gpus * 1e6)::bigint)::bigint) over (
            partition by source, cluster order by moment_s rows unbounded preceding
        ) / 1e6 as held_gpus
    from changes
    group by source, cluster, moment_s
),

peaks as (
    select
        source,
        cluster,
        step,
        max(held_gpus) as peak_gpus
    from levels
    group by all
)

select
    source,
    cluster,
    if(steps.has_dates, make_timestamp(step * 600000000), null) as step_start,
    (step * 600)::double as start_offset_s,
    peaks.peak_gpus,
    ceil(peaks.peak_gpus / 8)::integer as busy_nodes,
    coalesce(floor(steps.capacity_gpu_hours / 8), max(busy_nodes) over (partition by source, cluster))::integer
        as total_nodes,
    steps.capacity_gpu_hours is not null as has_capacity
from steps
inner join peaks using (source, cluster, step)
