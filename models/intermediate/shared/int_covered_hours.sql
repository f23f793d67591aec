{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- The hours that a log covers. Unless its source says which they are, they run from its first event to its last.
-- A week in which no job arrives, starts or ends is taken for a hole in an excerpt, and not for a quiet cluster.
with events as (
    select distinct
        source,
        cluster,
        coalesce(submitted_at, started_at) is not null as has_dates,
        floor(unnest([submit_offset_s, start_offset_s, greatest(start_offset_s, end_offset_s - 0.001)]) / 3600)::bigint
            as trace_hour
    from {{ this_slice('jobs') }}
    where
        coalesce(submit_offset_s, start_offset_s) is not null
        and source not in (select stated.source from {{ ref('int_periods') }} as stated)
),

steps as (
    select
        source,
        cluster,
        has_dates,
        trace_hour as first_hour,
        lead(trace_hour) over (partition by source, cluster order by trace_hour) as next_hour,
        if(next_hour - first_hour < 7 * 24, next_hour, first_hour) as last_hour
    from events
    where trace_hour is not null
),

periods as (
    select * exclude (next_hour) from steps
    union all by name
    select * from {{ ref('int_periods') }}
)

select distinct
    source,
    cluster,
    has_dates,
    unnest(generate_series(first_hour, last_hour)) as trace_hour
from periods
