{{ config(meta={
    'tests': 'idle_runs', 'slice_by': none, 'expects': 'the idle minutes of idle_fractions, no more and no fewer'
}) }}

with runs as (
    select sum(idle_minutes) as in_runs from {{ this_slice('idle_runs') }}
),

spans as (
    select sum(idle_machine_minutes) as in_spans from {{ this_slice('idle_fractions') }}
)

select *
from runs
cross join spans
where {{ totals_differ('in_runs', 'in_spans') }}
