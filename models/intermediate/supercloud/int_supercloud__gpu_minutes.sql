{{ config(meta={'slice_by': 'telemetry'}) }}

select
    log.source,
    log.job_key,
    minutes.source_partition,
    minutes.machine_id,
    minutes.gpu_index,
    minutes.utc_minute + if(minutes.clock_pass = 1, files.first_pass_shift_minutes, 0) as trace_minute,
    avg(minutes.gpu_util_pct) as gpu_util_pct,
    max(minutes.peak_gpu_util_pct) as peak_gpu_util_pct,
    avg(minutes.gpu_memory_gib) as gpu_memory_gib,
    max(minutes.peak_gpu_memory_gib) as peak_gpu_memory_gib,
    avg(minutes.power_w) as power_w
from {{ ref('stg_supercloud__gpu_minutes') }} as minutes
inner join {{ this_slice('int_supercloud__gpu_files') }} as files
    using (source_partition, file_number, job_id, machine_id)
inner join {{ ref('int_supercloud__log') }} as log using (job_id)
where list_contains(log.machine_ids, minutes.machine_id)
group by all
