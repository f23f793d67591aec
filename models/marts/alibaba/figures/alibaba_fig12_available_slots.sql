{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with servers as (
    select
        source,
        day,
        cluster,
        switch_id,
        {{ alibaba_gpu_family() }} as family,
        least(
            greatest(gpus - floor({{ alibaba_exact('hp_requested_gpus') }}), 0),
            greatest(floor({{ alibaba_exact('cpu_cores - hp_requested_cpu_cores') }} / 12), 0)
        ) as slots
    from {{ this_slice('alibaba_server_hours') }}
    where
        {{ alibaba_in_week() }} and trace_hour % 24 = 10 and hp_pod_rows > 0 and switch_id is not null
        and gpus is distinct from 16 and family in ('H20', 'XPU-A', 'L20', 'A100')
),

labelled as (
    select
        *,
        unnest([family, 'heterogenous']) as gpu_family
    from servers
),

pools as (
    select
        source,
        day,
        gpu_family,
        cluster,
        sum(slots) as slots
    from labelled
    group by all
    union all by name
    select
        source,
        day,
        gpu_family,
        switch_id,
        sum(slots) as slots
    from labelled
    group by all
)

select
    source,
    day,
    gpu_family,
    sizes.job_gpus,
    sum(if(cluster is null, 0, floor(slots / sizes.job_gpus)))::bigint as jobs_across_switches,
    sum(if(switch_id is null, 0, floor(slots / sizes.job_gpus)))::bigint as jobs_within_a_switch,
    {{ alibaba_partition() }} as source_partition
from pools
cross join unnest([128, 256]) as sizes (job_gpus)
group by source, day, gpu_family, sizes.job_gpus
