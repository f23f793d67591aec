{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with days as (
    {{ sampled_periods(ref('stg_kubernetes__gpu_samples')) }}
),

spans as (
    select
        days.*,
        pods.* exclude (cluster),
        pods.namespace || '/' || pods.pod_name as owner
    from {{ ref('int_kubernetes__pods') }} as pods
    inner join days
        on pods.cluster = days.cluster and pods.started_at < days.sampled_until and pods.ended_at > days.sampled_from
    where pods.gpus > 0 and pods.ended_at > pods.started_at
),

-- A name may linger on the host of an earlier pod. The host with the most samples is this pod's.
matches as (
    select
        source_partition,
        cluster,
        spans.uid,
        spans.machine_id,
        samples.host
    from {{ ref('stg_kubernetes__gpu_samples') }} as samples
    inner join spans using (source_partition, cluster, owner)
    where {{ is_sample_of_span('samples', 'spans') }}
    group by source_partition, cluster, spans.uid, spans.machine_id, samples.host
    qualify row_number() over (
        partition by source_partition, cluster, spans.uid order by count(*) desc, samples.host desc
    ) = 1
),

hosts as (
    select distinct
        source_partition,
        cluster,
        host
    from {{ ref('stg_kubernetes__gpu_samples') }}
)

select
    spans.source,
    source_partition,
    cluster,
    matches.host,
    spans.machine_id,
    spans.job_key,
    spans.span_number,
    spans.started_at,
    spans.ended_at,
    [spans.owner] as owners,
    spans.gpus::integer as held_gpus,
    spans.gpus / 3600 * {{ seconds_between(
        'greatest(spans.started_at, spans.sampled_from)', 'least(spans.ended_at, spans.sampled_until)'
    ) }} as gpu_hours
from spans
left join matches using (source_partition, cluster, uid)
union all by name
select
    'kubernetes' as source,
    hosts.*,
    nodes.machine_id
from hosts
left join {{ ref('int_kubernetes__machines') }} as nodes
    on hosts.cluster = nodes.cluster and hosts.host = nodes.machine_id
