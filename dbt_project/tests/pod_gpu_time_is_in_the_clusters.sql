{{ config(meta={
    'dagster': {'ref': {'name': 'hourly_cluster_usage'}},
    'expects': 'the held and idle GPU-hours of hourly_pod_usage, no more and no fewer'
}) }}

with pods as (
    select
        source,
        fsum(gpu_hours) as pods_held,
        fsum(idle_gpu_hours) as pods_idle
    from {{ this_slice('hourly_pod_usage') }}
    group by source
),

clusters as (
    select
        source,
        fsum(held_gpu_hours) as clusters_held,
        fsum(idle_gpu_hours) as clusters_idle
    from {{ this_slice('hourly_cluster_usage') }}
    group by source
)

select *
from pods
full join clusters using (source)
where {{ totals_differ('pods_held', 'clusters_held') }} or {{ totals_differ('pods_idle', 'clusters_idle') }}
