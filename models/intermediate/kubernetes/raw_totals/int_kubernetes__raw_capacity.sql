with devices as (
    select
        cluster,
        node,
        epoch_ms(1000 * day_s::bigint) as day,
        count(distinct gpu) as devices
    from {{ ref('int_kubernetes__raw_devices') }}
    group by all
),

hours as (
    select
        *,
        date_trunc('day', hour_start) as day,
        max(gpus) over (partition by cluster, node, hour_start::date) < 0.5 as lists_none
    from {{ source('kubernetes', 'nodes') }}
)

select
    'kubernetes' as source,
    cluster,
    epoch_ms(hour_start) // 3600000 as trace_hour,
    fsum(if(lists_none, coalesce(devices, 0), gpus) * minutes) / max(minutes) as gpus
from hours
left join devices using (cluster, node, day)
group by cluster, hour_start
