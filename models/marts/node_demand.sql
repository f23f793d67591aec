{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['placements']}) }}

-- Where the parts of a span start and end on their own, they stand in for it.
with parts as not materialized (
    select * from {{ ref('int_placements') }}
    where start_offset_s is not null
),

holdings as not materialized (
    select
        source,
        cluster,
        gpus,
        start_offset_s,
        end_offset_s
    from {{ this_slice('job_spans') }}
    where run_s > 0 and source not in (select parts.source from parts)
    union all
    select
        spans.source,
        spans.cluster,
        parts.gpus,
        parts.start_offset_s,
        parts.end_offset_s
    from parts
    inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
),

spans as not materialized (
    select * from holdings
    where gpus > 0 and end_offset_s > start_offset_s
),

steps as (
    select
        source,
        cluster,
        capacity_gpu_hours,
        is_covered,
        hash(source, cluster) as cluster_key,
        hour_start is not null as has_dates,
        unnest(range(trace_hour * 6, trace_hour * 6 + 6)) as step
    from {{ this_slice('hourly_cluster_usage') }}
    where held_gpu_hours is not null and source in (select distinct spans.source from spans)
),

-- Each step's start is a change of nothing, so that a step in which no job starts or ends has a level too.
-- Millionths of a GPU add up exactly, where fractions would leave a remainder that rounds up to a node.
changes as (
    select
        hash(source, cluster) as cluster_key,
        unnest([start_offset_s, end_offset_s]) as moment_s,
        unnest([(gpus * 1e6)::bigint, -(gpus * 1e6)::bigint]) as change
    from spans
    union all
    select
        cluster_key,
        step * 600 as moment_s,
        0 as change
    from steps
),

-- Sorting each step by itself is much quicker than sorting a whole history.
rises as (
    select
        cluster_key,
        change,
        floor(moment_s / 600)::bigint as step,
        sum(change) over (partition by cluster_key, step order by moment_s)::bigint as rise
    from changes
),

peaks as (
    select
        cluster_key,
        step,
        (sum(sum(change)) over (partition by cluster_key order by step) - sum(change) + max(rise)) / 1e6 as peak_gpus
    from rises
    group by cluster_key, step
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
    steps.capacity_gpu_hours is not null as has_capacity,
    steps.is_covered
from steps
inner join peaks using (cluster_key, step)
