-- Rows that repeat a key are added together. They are rare, so the others are spared the grouping.
with held as not materialized (
    select
        *,
        hash(pod_id, machine_id, trace_hour) as key_hash
    from {{ ref('stg_alibaba__pod_hourly') }}
    where gpu_hours > 0
),

repeated as materialized (
    select key_hash from held
    group by key_hash
    having count(*) > 1
),

hours as (
    select * from held
    anti join repeated using (key_hash)
    union all by name
    select
        pod_id,
        machine_id,
        trace_hour,
        min(cluster) as cluster,
        min(gpu_model) as gpu_model,
        min(priority) as priority,
        min(job_type) as job_type,
        sum(gpu_hours) as gpu_hours,
        sum(observed_gpu_hours) as observed_gpu_hours,
        sum(idle_gpu_hours) as idle_gpu_hours,
        weighted_avg(gpu_util_pct, gpu_hours) as gpu_util_pct,
        max(requested_cpu_cores) as requested_cpu_cores,
        weighted_avg(cpu_util_fraction, gpu_hours) as cpu_util_fraction,
        weighted_avg(memory_util_fraction, gpu_hours) as memory_util_fraction,
        weighted_avg(gpu_memory_gib, gpu_hours) as gpu_memory_gib
    from held
    semi join repeated using (key_hash)
    group by pod_id, machine_id, trace_hour
)

select
    'alibaba' as source,
    cluster,
    pod_id as job_id,
    {{ job_key("'alibaba'", 'pod_id') }} as job_key,
    machine_id,
    trace_hour,
    gpu_hours,
    observed_gpu_hours,
    idle_gpu_hours,
    gpu_util_pct,
    gpu_model,
    priority,
    job_type,
    requested_cpu_cores as cpu_cores,
    100 * cpu_util_fraction as cpu_util_pct,
    100 * memory_util_fraction as memory_util_pct,
    gpu_memory_gib,
    {{ alibaba_partition('trace_hour // 24') }} as source_partition
from hours
