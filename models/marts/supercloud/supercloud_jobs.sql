with files as (
    select
        job_id,
        count(*) as gpu_files,
        count(*) - count(distinct machine_id) as repeats
    from {{ ref('int_supercloud__gpu_files') }}
    group by job_id
),

listed as (
    select distinct id_job as job_id from {{ source('supercloud', 'gpu_listing') }}
),

-- Where two shards hold the same job, the fuller one counts.
nodes as (
    select * from {{ ref('int_supercloud__gpu_use') }}
    qualify row_number() over (partition by job_key, machine_id order by gpu_minutes desc, source_partition asc) = 1
),

gpu as (
    select
        job_key,
        max(peak_gpu_util_pct) as peak_gpu_util_pct,
        max(peak_gpu_memory_gib) as peak_gpu_memory_gib,
        sum(gpu_energy_kwh) as gpu_energy_kwh,
        sum(metered_gpu_hours) as metered_gpu_hours
    from nodes
    group by job_key
),

cpu as (
    select
        *,
        sum(files) over (partition by job_key) - 1 as repeats
    from {{ ref('int_supercloud__cpu_use') }}
    qualify row_number() over (partition by job_key order by cpu_minutes desc, source_partition asc) = 1
)

select
    log.source,
    log.cluster,
    log.job_id,
    log.job_key,
    log.user_id,
    log.status,
    log.job_type,
    labels.model,
    labels.model_family,
    spans.run_s,
    log.gpus,
    log.requested_gpus,
    log.cpu_cores,
    log.memory_gib,
    spans.gpu_seconds / 3600 as gpu_hours,
    case
        when idle.job_key is not null then 'loaded'
        when files.job_id is not null then 'unobserved'
        when listed.job_id is not null then 'not_loaded'
        when log.gpus = 0 then null
        when exists (select 1 from {{ source('supercloud', 'gpu_listing') }}) then 'not_published'
        else 'not_loaded'
    end as gpu_telemetry,
    coalesce(files.gpu_files, 0) as gpu_files,
    (coalesce(files.repeats, 0) + coalesce(cpu.repeats, 0))::bigint as repeated_files,
    idle.observed_gpu_hours,
    idle.idle_gpu_hours,
    idle.observed_machine_minutes,
    idle.idle_machine_minutes,
    idle.idle_fraction,
    idle.observed_gpu_minutes,
    idle.util_sum / idle.observed_gpu_minutes as gpu_util_pct,
    gpu.peak_gpu_util_pct,
    gpu.peak_gpu_memory_gib,
    1000 * gpu.gpu_energy_kwh / gpu.metered_gpu_hours as mean_gpu_power_w,
    gpu.gpu_energy_kwh,
    cpu.mean_cpu_cores_used,
    100 * cpu.mean_cpu_cores_used / nullif(log.cpu_cores, 0) as cpu_util_pct,
    cpu.peak_rss_gib,
    cpu.read_mb,
    cpu.written_mb
from {{ ref('int_supercloud__log') }} as log
inner join {{ this_slice('job_spans') }} as spans on log.job_key = spans.job_key
left join {{ ref('int_supercloud__labels') }} as labels on log.job_id = labels.job_id
left join files on log.job_id = files.job_id
left join listed on log.job_id = listed.job_id
left join {{ ref('int_span_telemetry') }} as idle on log.job_key = idle.job_key
left join gpu on log.job_key = gpu.job_key
left join cpu on log.job_key = cpu.job_key
