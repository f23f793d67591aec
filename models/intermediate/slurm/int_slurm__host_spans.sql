{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with labelled as materialized (
    {{ labelled_gpus(ref('stg_slurm__gpu_samples')) }}
),

days as (
    {{ sampled_periods('labelled') }}
),

records as (
    select * exclude (source_partition) from {{ this_slice('int_slurm__records') }}
    where span_number is not null and ended_at > started_at and {{ meets_current_slices() }}
),

on_nodes as materialized (
    select
        days.*,
        records.job_key,
        records.span_number,
        records.started_at,
        records.ended_at,
        records.gpus,
        records.gpus = 0 and coalesce(records.card_parts > 0, false) as shares_cards,
        list_distinct([records.job_id, records.shown_job_id]) as names,
        len(records.machines) as nodes,
        unnest(records.machines) as machine_id
    from records
    inner join days
        on
            records.cluster = days.cluster
            and records.started_at < days.sampled_until and records.ended_at > days.sampled_from
),

logs as (
    select distinct
        job_key,
        machine_id,
        true as has_log
    from {{ this_slice('int_slurm__gpu_logs') }}
),

-- A job's own nvidia-smi log comes before the samples.
spans as (
    select
        on_nodes.*,
        if(on_nodes.nodes = 1 and not on_nodes.shares_cards, on_nodes.gpus, null) as held_gpus,
        logs.has_log is true as has_own_log
    from on_nodes
    left join logs using (job_key, machine_id)
    where on_nodes.gpus > 0 or on_nodes.shares_cards
),

mapped as (
    select
        cluster,
        host as label,
        arg_max(machine_id, line) as mapped_name
    from {{ ref('stg_slurm__host_map') }}
    group by all
),

hosts as (
    select distinct
        source_partition,
        cluster,
        host
    from labelled
),

labels as (
    select
        *,
        host as label
    from hosts
    union distinct
    select
        source_partition,
        cluster,
        host,
        unnest(host_names) as label
    from {{ ref('stg_slurm__gpu_series') }}
),

host_names as (
    select
        labels.*,
        coalesce(mapped.mapped_name, labels.label) as name
    from labels
    left join mapped using (cluster, label)
),

nodes as (
    select distinct
        source_partition,
        cluster,
        machine_id
    from on_nodes
),

-- A node takes the host of exactly its name, or else those that differ only in case or domain. A host's other labels,
-- such as its address, count only for a node that finds no host that way.
matches as (
    select distinct
        nodes.*,
        host_names.host
    from nodes
    inner join host_names
        on
            nodes.source_partition = host_names.source_partition
            and nodes.cluster = host_names.cluster
            and {{ short_host_name('nodes.machine_id') }} = {{ short_host_name('host_names.name') }}
    qualify rank() over (
        partition by nodes.source_partition, nodes.cluster, nodes.machine_id
        order by host_names.label != host_names.host, host_names.name != nodes.machine_id
    ) = 1
),

node_hosts as materialized (
    select * from hosts
    left join matches using (source_partition, cluster, host)
),

{{ attribute_samples('slurm', ref('stg_slurm__gpu_series'), labels_are_by_card='true') }}
