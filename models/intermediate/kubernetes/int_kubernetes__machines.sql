-- Each node as it last was with GPUs. A node that only the exporter knows has the devices in its samples.
with listed as (
    select
        cluster,
        machine_id,
        arg_max(gpu_model, hour_start) as gpu_model,
        round(arg_max(gpus, (day, gpus)))::integer as gpus,
        arg_max(cards, hour_start) as cards,
        arg_max(cpu_cores, hour_start) as cpu_cores,
        arg_max(memory_gib, hour_start) as memory_gib
    from {{ ref('int_kubernetes__node_hours') }} as hours
    where hours.gpus > 0
    group by cluster, machine_id
),

nodes as (
    select * from listed
    union all by name
    select
        cluster,
        machine_id,
        arg_max(gpu_model, day) as gpu_model,
        arg_max(devices, day)::integer as gpus,
        arg_max(cards, day)::integer as cards
    from {{ ref('int_kubernetes__node_days') }}
    anti join listed using (cluster, machine_id)
    group by cluster, machine_id
)

select
    'kubernetes' as source,
    true as has_parts_of_cards,
    *
from nodes
