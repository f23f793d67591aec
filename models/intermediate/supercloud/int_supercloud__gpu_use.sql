{{ config(materialized='incremental', meta={'slice_by': 'shard'}) }}

-- Minutes belong to the job and are weighted as in the hourly marts, so energy covers `observed_gpu_hours`.
with minutes as (
    select
        readings.*,
        least(epoch_us(log.ended_at) - readings.trace_minute * 60000000, 60000000) / 3.6e9 as weight_hours
    from {{ ref('int_supercloud__gpu_minutes') }} as readings
    inner join {{ ref('int_supercloud__log') }} as log using (job_key)
    where
        readings.trace_minute * 60000000 >= epoch_us(log.started_at)
        and readings.trace_minute * 60000000 < epoch_us(log.ended_at)
)

select
    source,
    job_key,
    machine_id,
    count(*) as gpu_minutes,
    max(peak_gpu_util_pct) as peak_gpu_util_pct,
    max(peak_gpu_memory_gib) as peak_gpu_memory_gib,
    sum(power_w * weight_hours) / 1000 as gpu_energy_kwh,
    sum(weight_hours) filter (power_w is not null) as metered_gpu_hours,
    source_partition
from minutes
group by source, job_key, machine_id, source_partition
