{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with days as (
    {{ sampled_periods(ref('stg_slurm__gpu_samples')) }}
),

mapped as (
    select
        cluster,
        host,
        arg_max(machine_id, line) as name
    from {{ ref('stg_slurm__host_map') }}
    group by all
),

seen as (
    select distinct
        source_partition,
        cluster,
        host,
        device
    from {{ ref('stg_slurm__gpu_samples') }}
),

hosts as (
    select
        source_partition,
        cluster,
        host,
        coalesce(any_value(mapped.name), host) as name,
        list(device) as devices
    from seen
    left join mapped using (cluster, host)
    group by source_partition, cluster, host
),

records as (
    select * exclude (source_partition) from {{ this_slice('int_slurm__records') }}
    where span_number is not null and ended_at > started_at and {{ meets_current_slices() }}
),

spans as (
    select
        days.*,
        records.job_key,
        records.span_number,
        records.started_at,
        records.ended_at,
        records.gpus,
        records.gpus > 0 or records.job_gpu_sharing is not null as has_gpus,
        list_distinct([records.job_id, records.shown_job_id]) as job_ids,
        len(records.machines) as nodes,
        unnest(records.machines) as machine_id
    from records
    inner join days
        on
            records.cluster = days.cluster
            and records.started_at < days.sampled_until and records.ended_at > days.sampled_from
),

nodes as (
    select distinct
        source_partition,
        cluster,
        machine_id
    from spans
),

-- A node takes the host of exactly its name. Without one, it takes those that differ only in case or domain.
matches as (
    select
        hosts.*,
        nodes.machine_id
    from nodes
    inner join hosts
        on
            nodes.source_partition = hosts.source_partition
            and nodes.cluster = hosts.cluster
            and {{ short_host_name('nodes.machine_id') }} = {{ short_host_name('hosts.name') }}
    qualify rank() over (
        partition by nodes.source_partition, nodes.cluster, nodes.machine_id order by hosts.name = nodes.machine_id desc
    ) = 1
),

sizes as (
    select
        source_partition,
        cluster,
        machine_id,
        len(list_distinct(flatten(list(devices)))) as devices
    from matches
    group by all
),

-- sacct does not say which GPUs a job had. So a sample with no owner is a job's only if the job holds the whole node.
judged as (
    select
        spans.*,
        if(spans.nodes = 1, spans.gpus >= sizes.devices, spans.gpus = spans.nodes * sizes.devices)
        or (count(sizes.devices) over span = spans.nodes and sum(sizes.devices) over span = spans.gpus) as is_whole
    from spans
    left join sizes using (source_partition, cluster, machine_id)
    where spans.has_gpus
    window span as (partition by source_partition, spans.job_key, spans.span_number)
)

-- A job's own nvidia-smi log comes first.
select
    'slurm' as source,
    source_partition,
    cluster,
    matches.host,
    machine_id,
    judged.job_key,
    judged.span_number,
    judged.started_at,
    judged.ended_at,
    if(judged.is_whole, list_append(judged.job_ids, ''), judged.job_ids) as owners,
    if(judged.nodes = 1, judged.gpus, null)::integer as held_gpus,
    judged.gpus / judged.nodes / 3600 * {{ seconds_between(
        'greatest(judged.started_at, judged.sampled_from)', 'least(judged.ended_at, judged.sampled_until)'
    ) }} as gpu_hours
from judged
anti join {{ this_slice('int_slurm__gpu_logs') }} as logs using (job_key, machine_id)
left join matches using (source_partition, cluster, machine_id)
union all by name
select
    'slurm' as source,
    source_partition,
    cluster,
    host,
    matches.machine_id
from hosts
left join matches using (source_partition, cluster, host)
