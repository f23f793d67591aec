{{ config(materialized='table') }}

-- A pod's kind of GPU comes from the first day on which the exporter names it, or else from its first day.
with sampled as (
    select
        cluster,
        uid,
        max(gpus) as sampled_gpus,
        {% for column in ['shares_cards', 'time_share', 'is_mig', 'card_share'] %}
            arg_min_null({{ column }}, (not is_named, day)) as {{ column }},
        {% endfor %}
        true as has_samples
    from {{ ref('int_kubernetes__pod_days') }}
    group by cluster, uid
),

divided_nodes as (
    select distinct
        cluster,
        machine_id,
        is_ever_divided
    from {{ ref('int_kubernetes__node_hours') }}
),

slices as (
    select
        cluster,
        uid,
        unnest(mig_profiles) || coalesce(' ' || gpu_model, '') as profile
    from {{ ref('int_kubernetes__pods') }}
),

requested_slices as (
    select
        cluster,
        uid,
        count(*) as slices,
        sum({{ mig_share('profile') }}) as slice_cards
    from slices
    group by all
),

pods as (
    select
        *,
        if(requested_gpus > 0, requested_gpus, coalesce(sampled_gpus, 0)) as gpus,
        coalesce(shares_cards, is_time_sliced or gpu_cores_pct is not null, false) as is_time_slice
    from {{ ref('int_kubernetes__pods') }}
    left join sampled using (cluster, uid)
    left join requested_slices using (cluster, uid)
    left join divided_nodes using (cluster, machine_id)
)

select
    source,
    cluster,
    job_id,
    job_key,
    attempt,
    span_number,
    machine_id,
    account,
    user_id,
    workload_id,
    status,
    phase,
    created_at,
    started_at,
    ended_at,
    has_start_time,
    is_cut_at_start,
    gpus,
    if(gpus > 0, gpu_model, null) as gpu_model,
    case when is_time_slice then 'time_slice' when slices > 0 or is_mig then 'mig' end as gpu_sharing,
    case
        when gpus = 0 then 0
        when gpu_cores_pct is not null then gpus * least(gpu_cores_pct / 100, 1)
        when slices > 0 then (slice_cards + gpus - slices) * if(is_time_slice, time_share, 1)
        -- An earlier release did not store such a pod's requests, which may have been for time slices.
        when requested_gpus = 0 and mig_profiles is null then null
        when has_samples then gpus * card_share * time_share
        when not is_time_slice and is_ever_divided is not true then gpus
    end as cards
from pods
