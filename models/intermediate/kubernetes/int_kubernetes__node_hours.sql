{{ config(materialized='table') }}

with hours as (
    select
        *,
        hour_start::date as day,
        round(max(gpus) over (partition by cluster, machine_id, hour_start::date)) as most_gpus
    from {{ ref('stg_kubernetes__nodes') }}
),

judged as (
    select
        hours.*,
        seen.devices,
        seen.cards as seen_cards,
        seen.gpu_model,
        coalesce(
            hours.partial_gpus > 0 or seen.has_mig
            or (hours.most_gpus > seen.devices and hours.most_gpus % seen.devices = 0),
            false
        ) as is_divided
    from hours
    left join {{ ref('int_kubernetes__node_days') }} as seen using (cluster, machine_id, day)
)

-- A node with no allocatable GPUs, as with DRA, has the devices in its samples.
select
    * exclude (gpus, most_gpus, partial_gpus, devices, seen_cards, is_divided),
    if(most_gpus = 0, coalesce(devices, 0), gpus) as gpus,
    bool_or(is_divided) over (partition by cluster, machine_id) as is_ever_divided,
    case
        when is_divided then seen_cards
        when seen_cards is not null then greatest(seen_cards, most_gpus)
        when not is_ever_divided then most_gpus
    end::integer as cards
from judged
