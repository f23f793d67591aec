{{ config(meta={
    'dagster': {'ref': {'name': 'alibaba_fleet_hours'}},
    'expects': 'the GPU-hours of the pod files in the pod, server and fleet tables, no more and no fewer'
}) }}

with totals as (
    select
        (select fsum(greatest(used_gpu_hours, 0)) from {{ source('alibaba', 'pod_hourly') }}) as in_files,
        (
            select fsum(gpu_hours) from {{ this_slice('hourly_pod_usage') }}
            where source = 'alibaba'
        ) as in_pod_hours,
        (select fsum(gpu_hours) from {{ this_slice('int_alibaba__pod_totals') }}) as in_pod_totals,
        (select fsum(held_gpu_hours) from {{ this_slice('alibaba_server_hours') }}) as in_servers,
        (select fsum(gpu_hours) from {{ this_slice('alibaba_fleet_hours') }}) as in_fleet
)

select * from totals
where
    {{ totals_differ('in_files', 'in_pod_hours') }} or {{ totals_differ('in_files', 'in_pod_totals') }}
    or {{ totals_differ('in_files', 'in_servers') }} or {{ totals_differ('in_files', 'in_fleet') }}
