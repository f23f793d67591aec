{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['hosts']}) }}

with hosts as (
    select * from {{ ref('int_hosts') }}
),

attributed as (
    select
        hours.source,
        spans.cluster,
        hours.source_partition,
        hours.machine_id,
        fsum(hours.observed_gpu_hours) as attributed_gpu_hours
    from {{ ref('int_observed_hours') }} as hours
    inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
    where hours.source in (select hosts.source from hosts)
    group by all
),

-- A host that ran no job on one day is still the machine that it was on another.
parts as (
    select
        * replace (
            coalesce(machine_id, min(machine_id) over (partition by source, cluster, host)) as machine_id
        )
    from hosts
    union all by name
    select * from attributed
)

select
    source,
    cluster,
    slices.day,
    min(host) as host,
    min(machine_id) as machine_id,
    max(gpus)::integer as gpus,
    max(scrape_period_s) as scrape_period_s,
    max(observed_gpu_minutes) as observed_gpu_minutes,
    arg_max(idle_gpu_minutes, (observed_gpu_minutes, host)) filter (observed_gpu_minutes > 0) as idle_gpu_minutes,
    fsum(held_gpu_hours) as held_gpu_hours,
    fsum(attributed_gpu_hours) as attributed_gpu_hours
from parts
inner join {{ source('meta', 'source_slices') }} as slices using (source, source_partition)
where slices.day is not null
group by source, cluster, slices.day, coalesce(parts.machine_id, 'host ' || parts.host)
