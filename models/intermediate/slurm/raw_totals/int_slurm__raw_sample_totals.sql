{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with samples as not materialized (
    select * from {{ source('slurm', 'gpu_samples') }}
),

devices as (
    select
        source_partition,
        cluster,
        host,
        (coalesce(uuid, gpu::varchar), mig_instance) as device,
        coalesce((
            select arg_max(mapped.node, mapped.line) from {{ source('slurm', 'host_map') }} as mapped
            where mapped.cluster = samples.cluster and mapped.host = samples.host
        ), host) as name,
        epoch(min(sampled_at)) as first_s,
        epoch(max(sampled_at)) as last_s
    from samples
    group by source_partition, cluster, host, uuid, gpu, mig_instance
),

records as (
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
        and end_s > (select min(devices.first_s) from devices)
        and start_s <= (select max(devices.last_s) from devices)
),

nodes as (
    select distinct
        cluster,
        node
    from records
),

hosts as (
    select
        nodes.node,
        devices.*
    from nodes
    inner join devices
        on
            nodes.cluster = devices.cluster
            and regexp_replace(lower(nodes.node), '^([^.:]*[^.:\d][^.:]*)\..*', '\1')
            = regexp_replace(lower(devices.name), '^([^.:]*[^.:\d][^.:]*)\..*', '\1')
    qualify name = node or not bool_or(name = node) over (partition by devices.source_partition, nodes.cluster, node)
),

sizes as (
    select
        source_partition,
        cluster,
        node,
        count(distinct device) as size,
        list(distinct host) as hosts
    from hosts
    group by all
),

held as (
    select
        *,
        (len(nodes) = 1 and gpus >= size) or gpus = len(nodes) * size
        or (count(*) over record = len(nodes) and gpus = sum(size) over record) as is_whole
    from records
    inner join sizes using (cluster, node)
    window record as (partition by source_partition, cluster, job_id_raw, submit_utc)
),

logged as (
    select
        cluster,
        node,
        job_id as file_id
    from {{ this_slice('int_slurm__raw_logs') }}
),

owned as (
    select
        source_partition,
        cluster,
        job_id_raw,
        node,
        start_s,
        end_s,
        unnest(list_distinct([job_id_raw, job_id, if(is_whole, '', null)])) as owner,
        hosts
    from held
    anti join logged on held.cluster = logged.cluster and held.node = logged.node and file_id in (job_id_raw, job_id)
),

spans as (
    select
        *,
        unnest(hosts) as host
    from owned
),

readings as (
    select
        samples.source_partition,
        avg(samples.utilisation_pct) as util
    from samples
    inner join spans
        on
            samples.source_partition = spans.source_partition
            and samples.cluster = spans.cluster
            and samples.host = spans.host
            and coalesce(samples.owner, '') = spans.owner
    where floor(epoch(sampled_at) / 60) * 60 >= start_s and epoch(sampled_at) < end_s
    group by
        samples.source_partition, samples.cluster, job_id_raw, node, gpu, mig_instance, floor(epoch(sampled_at) / 60)
)

select
    'slurm' as source,
    source_partition,
    count(util) as observed_gpu_minutes,
    count(*) filter (util = 0) as idle_gpu_minutes,
    fsum(util) as summed_util_pct
from readings
group by source_partition
