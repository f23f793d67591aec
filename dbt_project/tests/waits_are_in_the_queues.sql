{{ config(meta={
    'dagster': {'ref': {'name': 'hourly_cluster_usage'}}, 'slice_by': 'source', 'only_with': ['placements'],
    'expects': 'the hours that the jobs waited, no more and no fewer'
}) }}

with totals as (
    select
        source,
        cluster,
        (start_offset_s - submit_offset_s) / 3600 as waited,
        gpus * waited as gpus_waited
    from {{ this_slice('jobs') }}
    where wait_s is not null and start_offset_s > submit_offset_s
    union all by name
    select
        source,
        cluster,
        queued_job_hours as queued,
        queued_gpu_hours as gpus_queued
    from {{ this_slice('hourly_cluster_usage') }}
)

select
    source,
    cluster,
    fsum(waited) as waited_job_hours,
    fsum(queued) as queued_job_hours,
    fsum(gpus_waited) as waited_gpu_hours,
    fsum(gpus_queued) as queued_gpu_hours
from totals
group by source, cluster
having
    {{ totals_differ('waited_job_hours', 'queued_job_hours') }}
    or {{ totals_differ('waited_gpu_hours', 'queued_gpu_hours') }}
