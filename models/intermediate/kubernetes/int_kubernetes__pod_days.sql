{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with pods as materialized (
    select
        pods.*,
        nodes.* exclude (source, cluster, machine_id, gpu_model)
    from {{ ref('int_kubernetes__pods') }} as pods
    inner join {{ this_slice('int_kubernetes__node_days') }} as nodes using (cluster, machine_id)
    where pods.started_at < nodes.day + 1 and pods.ended_at > nodes.day and pods.ended_at > pods.started_at
),

claims as (
    select
        source_partition,
        cluster,
        pods.uid,
        devices.gpu_index,
        min(devices.card_share) as card_share
    from pods
    inner join {{ this_slice('int_kubernetes__devices') }} as devices
        using (source_partition, cluster, machine_id, owner)
    where devices.first_at < pods.ended_at and devices.last_at >= pods.started_at
    group by all
),

named as (
    select
        source_partition,
        cluster,
        uid,
        count(*) as named_devices,
        {{ sum_if_all_known('card_share') }} / count(*) as named_card_share,
        bool_or({{ is_mig_slice() }}) as is_named_on_mig
    from claims
    group by all
),

allocatable as (
    select
        pods.source_partition,
        pods.cluster,
        pods.uid,
        round(max(hours.gpus)) as node_gpus,
        max(hours.partial_gpus) > 0 as node_names_its_parts
    from pods
    inner join {{ ref('stg_kubernetes__nodes') }} as hours
        on pods.cluster = hours.cluster and pods.machine_id = hours.machine_id and pods.day = hours.hour_start::date
    where
        pods.requested_gpus > 0
        and hours.hour_start < pods.ended_at and hours.hour_start + interval 1 hour > pods.started_at
    group by all
)

-- A pod that requests no GPU holds those that the exporter names for it, as with DRA.
-- A DaemonSet's pod is the exporter.
select
    source,
    source_partition,
    cluster,
    day,
    uid,
    if(requested_gpus > 0, requested_gpus, named_devices) as gpus,
    named_devices is not null as is_named,
    coalesce(
        is_time_sliced or gpu_cores_pct is not null
        or (coalesce(len(mig_profiles), 0) = 0 and node_gpus > devices and node_gpus % devices = 0),
        false
    ) as shares_cards,
    if(shares_cards, least(devices / nullif(node_gpus, 0), 1), 1) as time_share,
    coalesce(is_named_on_mig, is_all_mig) as is_mig,
    -- Where slices have resources of their own, a plain GPU is a whole card.
    case when is_named then named_card_share when node_names_its_parts then 1 else gpu_card_share end as card_share
from pods
left join named using (source_partition, cluster, uid)
left join allocatable using (source_partition, cluster, uid)
where requested_gpus > 0 or (named_devices > 0 and owner_kind is distinct from 'DaemonSet')
