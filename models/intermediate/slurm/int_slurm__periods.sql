{{ config(materialized='table') }}

with loads as (
    select facts::json as facts from {{ source('audit', 'loads') }}
    where source = 'slurm' and table_name = 'sacct'
),

noted as (
    select
        facts ->> 'cluster' as cluster,
        json_exists(facts, '$.pulled') as is_pulled,
        unnest((facts -> 'periods')::bigint[][]) as hours
    from loads
),

-- The reader notes each export's period, which runs from about its first end to its last submission. Outside it the
-- export has some long jobs only.
exports as (
    select
        cluster,
        hours[1] as first_hour,
        hours[2] as last_hour,
        is_pulled
    from noted
),

events as (
    {% for column in ('submitted_at', 'started_at', 'ended_at') %}
        select distinct
            cluster,
            {{ trace_hour(column) }} as trace_hour
        from {{ ref('int_slurm__records') }}
        {{ 'union distinct' if not loop.last }}
    {% endfor %}
),

-- A week in which no job arrives, starts or ends is taken for a hole between exports that were joined.
edges as (
    select
        cluster,
        trace_hour,
        coalesce(trace_hour - lag(trace_hour) over in_order >= 7 * 24, true) as follows_a_hole
    from events
    where trace_hour is not null
    window in_order as (partition by cluster order by trace_hour)
),

stretches as (
    select
        cluster,
        min(trace_hour) as first_hour,
        max(trace_hour) as last_hour
    from (
        select
            *,
            count(*) filter (follows_a_hole) over (partition by cluster order by trace_hour) as stretch
        from edges
    ) as numbered
    group by cluster, stretch
),

-- A pull knows what it asked for, so its quiet weeks are covered.
periods as (
    select * exclude (is_pulled) from exports
    where is_pulled
    union all
    select
        exports.cluster,
        greatest(exports.first_hour, stretches.first_hour) as first_hour,
        least(exports.last_hour, stretches.last_hour) as last_hour
    from exports
    inner join stretches using (cluster)
    where not is_pulled and exports.first_hour <= stretches.last_hour and exports.last_hour >= stretches.first_hour
)

-- Between exports the periods are widened to whole days, so that the night between two daily exports is covered.
select
    'slurm' as source,
    cluster,
    greatest(periods.first_hour // 24 * 24, min(periods.first_hour) over (partition by cluster)) as first_hour,
    least(periods.last_hour // 24 * 24 + 23, max(periods.last_hour) over (partition by cluster)) as last_hour,
    true as has_dates
from periods
