{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with labelled as materialized (
    select
        source_partition,
        cluster,
        host,
        gpu_index,
        owner,
        min(sampled_at)::date as day,
        min(sampled_at) as first_at,
        max(sampled_at) as last_at,
        count(*) as samples
    from {{ ref('stg_kubernetes__gpu_samples') }}
    group by source_partition, cluster, host, gpu_index, owner
),

days as (
    select distinct
        cluster,
        day
    from labelled
),

pods as materialized (
    select
        days.day,
        pods.*
    from {{ ref('int_kubernetes__pods') }} as pods
    inner join days on pods.cluster = days.cluster and pods.started_at < days.day + 1 and pods.ended_at > days.day
    where pods.machine_id is not null
),

nodes as (
    select
        cluster,
        hour_start::date as day,
        machine_id
    from {{ ref('stg_kubernetes__nodes') }}
    union distinct
    select
        cluster,
        day,
        machine_id
    from pods
    where requested_gpus > 0
),

series as materialized (
    select * from {{ ref('stg_kubernetes__gpu_series') }}
),

names as (
    select
        source_partition,
        cluster,
        host,
        host as machine_id
    from labelled
    union distinct
    select
        source_partition,
        cluster,
        host,
        unnest(host_names) as machine_id
    from series
),

by_name as (
    select
        source_partition,
        cluster,
        host,
        arg_min(machine_id, (machine_id != host, machine_id)) as named_node
    from names
    inner join labelled using (source_partition, cluster, host)
    semi join nodes using (cluster, day, machine_id)
    group by all
),

-- A host may be named after the exporter's pod. It is then on the node of the pods that most of its samples name.
by_pods as (
    select
        source_partition,
        cluster,
        host,
        pods.machine_id as node_of_pods
    from labelled
    inner join pods using (cluster, day, owner)
    where labelled.first_at < pods.ended_at and labelled.last_at >= pods.started_at
    group by source_partition, cluster, host, pods.machine_id
    qualify row_number() over (
        partition by source_partition, cluster, host order by sum(labelled.samples) desc, pods.machine_id desc
    ) = 1
),

kinds as (
    {{ kinds_of_gpus('series') }}
),

placed as (
    select
        labelled.* exclude (samples),
        coalesce(by_name.named_node, by_pods.node_of_pods) as machine_id,
        kinds.gpu_model,
        if({{ is_mig_slice() }}, kinds.slice_share, 1) as card_share
    from labelled
    left join by_name using (source_partition, cluster, host)
    left join by_pods using (source_partition, cluster, host)
    left join kinds using (source_partition, cluster, host, gpu_index)
)

select
    'kubernetes' as source,
    placed.*,
    (cluster, day, owner, machine_id) in (select (pods.cluster, pods.day, pods.owner, pods.machine_id) from pods)
    is true as is_known_pod
from placed
