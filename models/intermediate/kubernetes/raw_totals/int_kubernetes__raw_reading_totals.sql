{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with devices as materialized (
    select * from {{ this_slice('int_kubernetes__raw_devices') }}
),

hosts as (
    select distinct
        source_partition,
        cluster,
        host,
        node
    from devices
),

samples as not materialized (
    select
        source_partition,
        cluster,
        node,
        1000 * gpu + coalesce(mig_instance + 1, 0) as gpu,
        if(owner is null or owner like '%dcgm-exporter%' or owner like '%metrics-exporter%', '', owner) as owner,
        epoch(sampled_at) as sampled_s,
        utilisation_pct as util
    from {{ source('kubernetes', 'gpu_samples') }}
    inner join hosts using (source_partition, cluster, host)
),

sizes as (
    select
        source_partition,
        cluster,
        node,
        day_s,
        count(distinct gpu) as size
    from devices
    group by all
),

claimed as (
    select
        source_partition,
        cluster,
        uid,
        count(distinct gpu) as devices
    from devices
    group by all
),

pods as (
    select
        *,
        coalesce(claimed.devices, requested)::bigint as gpus,
        (
            select round(max(listed.gpus)) from {{ source('kubernetes', 'nodes') }} as listed
            where
                listed.cluster = sizes.cluster and listed.node = sizes.node
                and floor(epoch(listed.hour_start) / 86400) * 86400 = day_s
                and epoch(listed.hour_start) + 3600 > start_s and epoch(listed.hour_start) < end_s
        ) as allocatable
    from {{ ref('int_kubernetes__raw_pods') }}
    inner join sizes using (cluster, node)
    left join claimed using (source_partition, cluster, uid)
    where start_s < day_s + 86400 and end_s > day_s and end_s > start_s and coalesce(claimed.devices, requested) > 0
),

held as materialized (
    select
        source_partition,
        cluster,
        node,
        day_s,
        start_s,
        end_s,
        size,
        row_number() over () as id,
        [owner] as names,
        requests_a_share
        or coalesce(requested > 0 and not requests_slices and allocatable > size and allocatable % size = 0, false)
            as shares_cards,
        not shares_cards and gpus >= size as is_whole,
        if(shares_cards, 1, gpus) as lone_gpus,
        null::bigint as most_named,
        false as is_logged
    from pods
),

{{ raw_pulled_readings('kubernetes') }}
