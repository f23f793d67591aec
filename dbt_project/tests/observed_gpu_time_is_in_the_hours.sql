{{ config(meta={
    'dagster': {'ref': {'name': 'hourly_cluster_usage'}}, 'slice_by': 'source',
    'expects': 'the observed and idle GPU-hours of idle_fractions, no more and no fewer'
}) }}

with spans as (
    select
        source,
        fsum(observed_gpu_hours) as spans_observed,
        fsum(idle_gpu_hours) as spans_idle
    from {{ this_slice('idle_fractions') }}
    where sample_period_s is not null  -- a reading of a whole life belongs to no hour
    group by source
),

hours as (
    select
        source,
        fsum(observed_gpu_hours) as hours_observed,
        fsum(idle_gpu_hours) as hours_idle
    from {{ this_slice('hourly_cluster_usage') }}
    group by source
)

select *
from spans
full join hours using (source)
where {{ totals_differ('spans_observed', 'hours_observed') }} or {{ totals_differ('spans_idle', 'hours_idle') }}
