{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with servers as (
    select
        *,
        coalesce(hp_gpu_hours, 0) as hp_gpus,
        coalesce(hp_gpu_hours + lp_gpu_hours - lp_standby_gpu_hours, 0) as hp_lp_gpus
    from {{ ref('int_alibaba__free_capacity') }}
    where {{ alibaba_in_week() }} and (hour % 2 = 0 or hour = 23)
)

select
    source,
    trace_hour,
    {{ alibaba_gpu_family() }} as gpu_family,
    avg(round_even((hp_gpus + unborrowed_gpus) / gpus, 6)) as hp_fraction,
    avg(round_even((least(hp_lp_gpus, gpus) + unborrowed_gpus) / gpus, 6)) as hp_lp_fraction,
    {{ alibaba_partition('min(trace_hour) // 24') }} as source_partition
from servers
group by all
