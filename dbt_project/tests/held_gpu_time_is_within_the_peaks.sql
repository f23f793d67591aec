{{ config(meta={
    'dagster': {'ref': {'name': 'node_demand'}},
    'expects': 'peaks that are high enough for the GPU time of each hour'
}) }}

with peaks as (
    select
        source,
        cluster,
        floor(start_offset_s / 3600) as trace_hour,
        sum(peak_gpus) / 6 as most_gpu_hours
    from {{ this_slice('node_demand') }}
    group by all
)

select
    source,
    cluster,
    trace_hour,
    hours.held_gpu_hours,
    peaks.most_gpu_hours
from {{ this_slice('hourly_cluster_usage') }} as hours
left join peaks using (source, cluster, trace_hour)
where
    hours.held_gpu_hours > 1.0001 * coalesce(peaks.most_gpu_hours, 0) + 0.001
    -- A source that does not say when its jobs started has no peaks.
    and source in (
        select spans.source from {{ this_slice('job_spans') }} as spans
        where spans.start_offset_s is not null
    )
