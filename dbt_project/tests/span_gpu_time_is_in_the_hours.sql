{{ config(meta={
    'dagster': {'ref': {'name': 'hourly_pod_usage'}}, 'slice_by': 'source', 'only_with': ['placements'],
    'expects': 'the GPU-hours of each job in job_spans, no more and no fewer'
}) }}

-- A trace that publishes its own hours has spans with no times, which the hours do not come from.
with published_by_hour as (
    select distinct source from {{ ref('int_pod_totals') }}
),

totals as (
    select
        source,
        cluster,
        job_key,
        gpu_seconds / 3600 as in_spans,
        0 as in_hours
    from {{ this_slice('job_spans') }}
    where start_offset_s is not null
    union all
    select
        source,
        cluster,
        job_key,
        0 as in_spans,
        gpu_hours as in_hours
    from {{ this_slice('hourly_pod_usage') }}
    anti join published_by_hour using (source)
)

select
    source,
    cluster,
    fsum(in_spans) as span_gpu_hours,
    fsum(in_hours) as hourly_gpu_hours,
    fsum((in_hours - in_spans) * {{ weight_of('job_key') }}) as gap_weighed_by_job
from totals
group by source, cluster
having
    {{ totals_differ('span_gpu_hours', 'hourly_gpu_hours') }}
    or {{ totals_differ('span_gpu_hours', 'span_gpu_hours + gap_weighed_by_job') }}
