{{ config(meta={
    'dagster': {'ref': {'name': 'helios_vc_daily'}},
    'expects': 'the GPU-hours of the raw log, no more and no fewer'
}) }}

with logged as (
    select fsum(gpu_num * {{ seconds_between('start_time', 'end_time') }}) / 3600 as in_log
    from {{ source('helios', 'cluster_log') }}
    where gpu_num > 0 and end_time > start_time
),

days as (
    select fsum(held_gpu_hours) as in_days from {{ ref('helios_vc_daily') }}
)

select *
from logged
cross join days
where {{ totals_differ('in_log', 'in_days') }}
