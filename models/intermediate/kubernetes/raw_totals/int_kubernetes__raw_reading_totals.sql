{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with minutes as (
    select
        samples.source_partition,
        cluster,
        pods.uid,
        samples.host,
        count(*) as samples,
        avg(samples.utilisation_pct) as util
    from {{ source('kubernetes', 'gpu_samples') }} as samples
    inner join {{ ref('int_kubernetes__raw_pods') }} as pods using (cluster, owner)
    where pods.gpus > 0 and floor(epoch(sampled_at) / 60) * 60 >= pods.start_s and epoch(sampled_at) < pods.end_s
    group by samples.source_partition, cluster, pods.uid, samples.host, gpu, mig_instance, floor(epoch(sampled_at) / 60)
),

-- Of the hosts that name a pod, the one with the most samples counts.
hosts as (
    select
        source_partition,
        count(util) as observed,
        count(*) filter (util = 0) as idle,
        fsum(util) as summed
    from minutes
    group by source_partition, cluster, uid, host
    qualify host = arg_max(host, (sum(samples), host)) over (partition by source_partition, cluster, uid)
)

select
    'kubernetes' as source,
    source_partition,
    sum(observed)::bigint as observed_gpu_minutes,
    sum(idle)::bigint as idle_gpu_minutes,
    fsum(summed) as summed_util_pct
from hosts
group by source_partition
