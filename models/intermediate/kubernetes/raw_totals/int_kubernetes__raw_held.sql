with days as (
    select
        cluster,
        uid,
        count(distinct gpu) as devices
    from {{ ref('int_kubernetes__raw_devices') }}
    where uid is not null
    group by source_partition, cluster, uid
),

claimed as (
    select
        cluster,
        uid,
        max(devices) as devices
    from days
    group by cluster, uid
)

select
    pods.* exclude (gpu_model),
    coalesce(claimed.devices, pods.requested) as gpus,
    if(gpus > 0, pods.gpu_model, null) as gpu_model
from {{ ref('int_kubernetes__raw_pods') }} as pods
left join claimed using (cluster, uid)
