{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with labelled as materialized (
    select
        source_partition,
        cluster,
        host,
        1000 * gpu + coalesce(mig_instance + 1, 0) as gpu,
        if(owner like '%dcgm-exporter%' or owner like '%metrics-exporter%', null, owner) as owner,
        floor(epoch(min(sampled_at)) / 86400) * 86400 as day_s,
        epoch(min(sampled_at)) as first_s,
        epoch(max(sampled_at)) as last_s,
        count(*) as samples
    from {{ source('kubernetes', 'gpu_samples') }}
    group by all
),

hosts as (
    select distinct
        source_partition,
        cluster,
        host,
        day_s
    from labelled
),

pods as materialized (
    select * from {{ ref('int_kubernetes__raw_pods') }}
    where node is not null and end_s > (select min(hosts.day_s) from hosts)
),

names as (
    select distinct
        hosts.*,
        unnest(list_append(series.host_names, host)) as node
    from hosts
    left join {{ source('kubernetes', 'series') }} as series using (source_partition, cluster, host)
),

-- A host is the node that one of its names is. Otherwise the pods that its samples name decide.
candidates as (
    select
        * exclude (day_s),
        row_number() over (order by node = host desc, node) - 1e12 as place
    from names
    where
        exists (
            select 1 from {{ source('kubernetes', 'nodes') }} as listed
            where
                listed.cluster = names.cluster and listed.node = names.node
                and floor(epoch(listed.hour_start) / 86400) * 86400 = names.day_s
        )
        or exists (
            select 1 from pods
            where
                pods.cluster = names.cluster and pods.node = names.node and pods.requested > 0
                and pods.start_s < names.day_s + 86400 and pods.end_s > names.day_s
        )
    union all by name
    select
        source_partition,
        cluster,
        host,
        node,
        row_number() over (order by sum(samples) desc, node desc) as place
    from labelled
    inner join pods using (cluster, owner)
    where first_s < end_s and last_s >= start_s and end_s > day_s
    group by source_partition, cluster, host, node
),

nodes as (
    select
        source_partition,
        cluster,
        host,
        arg_min(node, place) as node
    from candidates
    group by all
)

select
    'kubernetes' as source,
    labelled.* exclude (samples),
    nodes.node,
    pods.uid
from labelled
inner join nodes using (source_partition, cluster, host)
left join pods
    on
        labelled.cluster = pods.cluster and labelled.owner = pods.owner and nodes.node = pods.node
        and first_s < end_s and last_s >= start_s and end_s > day_s and end_s > start_s
        and pods.requested = 0 and not pods.is_daemon
