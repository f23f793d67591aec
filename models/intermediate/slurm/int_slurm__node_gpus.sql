{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

with inventory as (
    select * from {{ ref('int_slurm__inventory') }}
),

periods as (
    select distinct
        cluster,
        first_day as earlier_day,
        next_day as first_day
    from inventory
),

-- A node that was added between two inventories is known only from the later one.
listed as (
    select
        inventory.* replace (
            if(
                lag(inventory.next_day) over node is distinct from inventory.first_day,
                coalesce(periods.earlier_day, inventory.first_day),
                inventory.first_day
            ) as first_day
        )
    from inventory
    left join periods using (cluster, first_day)
    where inventory.gpus > 0
    window node as (partition by inventory.cluster, inventory.machine_id order by inventory.first_day)
),

exported as (
    select
        job_key,
        span_number,
        machine_id,
        min(gpu_model) as gpu_model,
        min(gpu_card_share) as gpu_card_share,
        bool_and(is_mig) as is_mig
    from {{ ref('int_slurm__host_spans') }}
    semi join {{ this_slice('int_slurm__records') }} as records using (job_key)
    where gpu_indexes is not null
    group by all
),

spans as (
    select
        source,
        source_partition,
        cluster,
        job_key,
        span_number,
        started_at::date as day,
        gpu_sharing,
        gpus / len(machines) as gpus,
        card_parts / len(machines) as card_parts,
        unnest(machines) as machine_id
    from {{ this_slice('int_slurm__records') }}
    where
        span_number is not null and gpu_model is null and (gpus > 0 or card_parts > 0)
        and (exists (select 1 from inventory) or exists (select 1 from exported))
),

-- The inventory comes first. The exporter says what a node has whose Gres names no type.
described as (
    select
        spans.*,
        listed.card_total,
        if(spans.gpu_sharing = 'mps', listed.mps, listed.shards) as node_parts,
        coalesce(listed.gpu_model, exported.gpu_model) as node_model,
        listed.gpu_model is not null or exported.job_key is null as is_by_inventory,
        if(is_by_inventory, listed.gpu_card_share, exported.gpu_card_share) as gpu_card_share,
        if(is_by_inventory, listed.is_mig, exported.is_mig) as is_mig
    from spans
    left join listed
        on
            spans.cluster = listed.cluster
            and spans.machine_id = listed.machine_id
            and spans.day >= listed.first_day and spans.day < listed.next_day
    left join exported
        on
            spans.job_key = exported.job_key
            and spans.span_number = exported.span_number
            and spans.machine_id = exported.machine_id
    where listed.machine_id is not null or exported.job_key is not null
)

select
    source,
    source_partition,
    job_key,
    span_number,
    machine_id,
    node_model as gpu_model,
    is_mig,
    if(gpus > 0, gpus * gpu_card_share, card_parts * card_total / nullif(node_parts, 0)) as cards
from described
