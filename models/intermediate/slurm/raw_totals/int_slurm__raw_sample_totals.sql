{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with raw_samples as not materialized (
    select
        * replace (coalesce(owner, '') as owner),
        epoch(sampled_at) as sampled_s
    from {{ source('slurm', 'gpu_samples') }}
),

devices as materialized (
    select
        source_partition,
        cluster,
        host,
        gpu,
        mig_instance,
        count(utilisation_pct) as readings,
        floor(min(sampled_s) / 86400) * 86400 as day_s
    from raw_samples
    group by all
),

labels as (
    select
        source_partition,
        cluster,
        host,
        host as label
    from devices
    union distinct
    select
        source_partition,
        cluster,
        host,
        unnest(host_names) as label
    from {{ source('slurm', 'series') }}
),

names as (
    select
        *,
        coalesce((
            select arg_max(mapped.node, mapped.line) from {{ source('slurm', 'host_map') }} as mapped
            where mapped.cluster = labels.cluster and mapped.host = labels.label
        ), label) as name
    from labels
),

records as materialized (
    select
        * exclude (source_partition),
        replace(lower(alloc_tres), ' ', '') as tres,
        string_split(node_names, ' ') as nodes,
        unnest(nodes) as node,
        coalesce(
            try_cast(regexp_extract(tres, 'gres/gpu=(\d+)', 1) as bigint),
            list_sum(regexp_extract_all(tres, 'gres/gpu:[^=,]+=(\d+)', 1)::bigint[]),
            0
        ) as gpus
    from {{ this_slice('int_slurm__raw_records') }}
    where
        alloc_tres is not null
        and end_s > start_s
        and end_s > (select min(devices.day_s) from devices)
        and start_s < (select max(devices.day_s) + 86400 from devices)
),

nodes as (
    select distinct
        cluster,
        node
    from records
),

hosts as materialized (
    select distinct
        names.source_partition,
        nodes.cluster,
        nodes.node,
        names.host
    from nodes
    inner join names
        on
            nodes.cluster = names.cluster
            and regexp_replace(lower(nodes.node), '^([^.:]*[^.:\d][^.:]*)\..*', '\1')
            = regexp_replace(lower(names.name), '^([^.:]*[^.:\d][^.:]*)\..*', '\1')
    qualify
        (label = host, name = node)
        = max((label = host, name = node)) over (partition by names.source_partition, nodes.cluster, node)
),

-- A card that is listed beside its MIG slices, and has no reading, is no GPU of its own.
node_gpus as materialized (
    select
        source_partition,
        cluster,
        node,
        day_s,
        gpu,
        mig_instance
    from devices
    inner join hosts using (source_partition, cluster, host)
    group by source_partition, cluster, node, day_s, gpu, mig_instance
    qualify
        mig_instance is not null or sum(readings) > 0
        or count(mig_instance) over (partition by source_partition, cluster, node, gpu) = 0
),

sizes as (
    select
        source_partition,
        cluster,
        node,
        day_s,
        count(*) as size
    from node_gpus
    group by all
),

samples as not materialized (
    select
        source_partition,
        cluster,
        node,
        1000 * gpu + coalesce(mig_instance + 1, 0) as gpu,
        owner,
        sampled_s,
        utilisation_pct as util
    from raw_samples
    inner join hosts using (source_partition, cluster, host)
    where
        utilisation_pct is not null or mig_instance is not null
        or (source_partition, cluster, node, raw_samples.gpu) in (
            select (cards.source_partition, cards.cluster, cards.node, cards.gpu) from node_gpus as cards
            where cards.mig_instance is null
        )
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
        list_distinct([job_id_raw, job_id]) as names,
        gpus = 0 as shares_cards,
        gpus > 0 and (
            (len(nodes) = 1 and gpus >= size) or gpus = len(nodes) * size
            or (count(*) over record = len(nodes) and gpus = sum(size) over record)
        ) as is_whole,
        if(gpus % len(nodes) = 0, greatest(gpus // len(nodes), 1), null)::bigint as lone_gpus,
        if(len(nodes) = 1 and gpus > 0, gpus, null) as most_named,
        exists(
            select 1 from {{ this_slice('int_slurm__raw_logs') }} as logs
            where
                logs.cluster = records.cluster and logs.node = records.node
                and logs.job_id in (records.job_id_raw, records.job_id)
        ) as is_logged
    from records
    inner join sizes using (cluster, node)
    where start_s < day_s + 86400 and end_s > day_s
    window record as (partition by source_partition, cluster, job_id_raw, submit_utc)
),

{{ raw_pulled_readings('slurm') }}
