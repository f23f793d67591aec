{{ config(meta={
    'dagster': {'ref': {'name': 'idle_by_workload'}},
    'expects': 'the idle GPU-hours of idle_fractions, no more and no fewer'
}) }}

with spans as (
    select
        source,
        sum(idle_gpu_hours) as in_spans
    from {{ this_slice('idle_fractions') }}
    group by source
),

workloads as (
    select
        source,
        sum(idle_gpu_hours) as in_workloads
    from {{ this_slice('idle_by_workload') }}
    group by source
)

select *
from spans
full join workloads using (source)
where {{ totals_differ('in_spans', 'in_workloads') }}
