with bins as (
    select
        if(steps.range = 0, 0, pow(10, -3 + 8 * (steps.range - 1) / 999)) as lower_edge_hours,
        pow(10, -3 + 8 * steps.range / 999) as upper_edge_hours
    from range(1000) as steps
),

durations as (
    select
        group_kind,
        group_name,
        run_hours,
        count(*) as copies
    from {{ ref('int_alibaba__fig16_samples') }}
    group by all
),

counts as (
    select
        durations.group_kind,
        durations.group_name,
        bins.upper_edge_hours,
        sum(durations.copies)::bigint as spans,
        sum(durations.copies * durations.run_hours) as run_hours_sum
    from durations
    asof inner join bins on durations.run_hours >= bins.lower_edge_hours
    group by all
)

select
    'alibaba' as source,
    *,
    sum(spans) over (partition by group_kind, group_name order by upper_edge_hours)
    / sum(spans) over (partition by group_kind, group_name) as cumulative_fraction
from counts
