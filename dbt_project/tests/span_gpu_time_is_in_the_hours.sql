{{ config(meta={
    'tests': 'hourly_pod_usage', 'slice_by': none, 'only_with': ['placements'],
    'expects': 'the GPU-hours of the spans, no more and no fewer'
}) }}

with totals as (
    select
        cluster,
        gpu_seconds / 3600 as in_spans,
        0 as in_hours
    from {{ this_slice('job_spans') }}
    union all
    select
        cluster,
        0 as in_spans,
        gpu_hours as in_hours
    from {{ this_slice('hourly_pod_usage') }}
)

select
    cluster,
    fsum(in_spans) as span_gpu_hours,
    fsum(in_hours) as hourly_gpu_hours
from totals
group by cluster
having {{ totals_differ('span_gpu_hours', 'hourly_gpu_hours') }}
