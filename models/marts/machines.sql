{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['machines']}) }}

with machines as (
    select * from {{ ref('int_machines') }}
),

largest as (
    select
        source,
        cluster,
        machine_id,
        max(gpus) as largest_placement_gpus
    from {{ this_slice('placements') }}
    semi join machines using (source, cluster, machine_id)
    group by all
)

select
    source,
    cluster,
    machine_id,
    if(machines.gpus = 0, null, machines.gpu_model) as gpu_model,
    machines.gpus,
    if(machines.has_parts_of_cards, machines.cards, machines.gpus) as cards,
    machines.cpu_cores,
    machines.memory_gib,
    machines.partitions,
    largest.largest_placement_gpus,
    machines.gpus_by_model
from machines
left join largest using (source, cluster, machine_id)
