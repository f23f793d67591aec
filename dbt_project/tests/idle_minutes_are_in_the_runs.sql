{{ config(meta={
    'dagster': {'ref': {'name': 'idle_runs'}}, 'slice_by': 'source',
    'expects': 'the idle minutes of idle_fractions, no more and no fewer'
}) }}

with runs as (
    select
        source,
        sum(idle_minutes) as in_runs
    from {{ this_slice('idle_runs') }}
    group by source
),

spans as (
    select
        source,
        sum(idle_machine_minutes) as in_spans
    from {{ this_slice('idle_fractions') }}
    group by source
)

select *
from runs
full join spans using (source)
where {{ totals_differ('in_runs', 'in_spans') }}
