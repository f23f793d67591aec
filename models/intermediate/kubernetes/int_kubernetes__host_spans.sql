{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with labelled as materialized (
    {{ labelled_gpus(ref('stg_kubernetes__gpu_samples')) }}
),

days as (
    {{ sampled_periods('labelled') }}
),

node_hosts as materialized (
    select distinct
        source_partition,
        cluster,
        host,
        machine_id
    from {{ this_slice('int_kubernetes__devices') }}
),

-- A pod on a node with no samples has no row in pod_days, and still holds the GPUs that it requested.
spans as (
    select
        days.*,
        pods.job_key,
        pods.span_number,
        pods.machine_id,
        pods.started_at,
        pods.ended_at,
        [pods.owner] as names,
        coalesce(sampled.gpus, pods.requested_gpus) as gpus,
        1 as nodes,
        sampled.shares_cards is true as shares_cards,
        if(sampled.shares_cards, null, nullif(pods.requested_gpus, 0)) as held_gpus,
        false as has_own_log
    from {{ ref('int_kubernetes__pods') }} as pods
    inner join days
        on pods.cluster = days.cluster and pods.started_at < days.sampled_until and pods.ended_at > days.sampled_from
    left join {{ this_slice('int_kubernetes__pod_days') }} as sampled
        on
            days.source_partition = sampled.source_partition
            and pods.cluster = sampled.cluster and pods.uid = sampled.uid
    where coalesce(sampled.gpus, pods.requested_gpus) > 0 and pods.ended_at > pods.started_at
),

{{ attribute_samples('kubernetes', ref('stg_kubernetes__gpu_series'), labels_are_by_card='false') }}
