{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

with hours as (
    select
        source,
        cluster,
        count(*) filter (is_covered) as covered_hours,
        fsum(held_gpu_hours) as held_gpu_hours,
        max(capacity_gpu_hours) as capacity_gpus
    from {{ this_slice('hourly_cluster_usage') }}
    group by source, cluster
),

clusters as (
    select
        coalesce(jobs.source, hours.source) as source,
        coalesce(jobs.cluster, hours.cluster) as cluster,
        jobs.* exclude (source, cluster),
        hours.* exclude (source, cluster)
    from {{ this_slice('int_job_summary') }} as jobs
    full join hours on jobs.source = hours.source and jobs.cluster is not distinct from hours.cluster
)

select
    clusters.*,
    sources.is_complete
from clusters
left join {{ ref('int_complete_sources') }} as sources using (source)
