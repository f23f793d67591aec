{{ config(meta={
    'tests': 'idle_by_workload', 'expects': 'the idle GPU-hours of idle_fractions, no more and no fewer'
}) }}

select
    (select sum(idle_gpu_hours) from {{ this_slice('idle_fractions') }}) as in_spans,
    (select sum(idle_gpu_hours) from {{ this_slice('idle_by_workload') }}) as in_workloads
where {{ totals_differ('in_spans', 'in_workloads') }}
