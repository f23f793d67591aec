{{ config(meta={'slice_by': 'shard'}) }}

-- A minute can only be repeated by a second file or a change of clock. The other files are spared the grouping.
with files as materialized (
    select
        files.source_partition,
        files.file_number,
        files.machine_id,
        files.first_pass_shift_minutes,
        log.job_key,
        files.changes_clock
        or count(*) over (partition by files.source_partition, log.job_key, files.machine_id) > 1 as may_repeat
    from {{ this_slice('int_supercloud__gpu_files') }} as files
    inner join {{ ref('int_supercloud__log') }} as log using (job_id)
    where list_contains(log.machine_ids, files.machine_id)
),

minutes as not materialized (
    select
        'supercloud' as source,
        files.job_key,
        minutes.source_partition,
        files.machine_id,
        minutes.gpu_index,
        minutes.utc_minute + if(minutes.clock_pass = 1, files.first_pass_shift_minutes, 0) as trace_minute,
        minutes.gpu_util_pct,
        minutes.peak_gpu_util_pct,
        minutes.gpu_memory_gib,
        minutes.peak_gpu_memory_gib,
        minutes.power_w,
        files.may_repeat
    from {{ ref('stg_supercloud__gpu_minutes') }} as minutes
    inner join files using (source_partition, file_number)
)

select * exclude (may_repeat) from minutes
where not may_repeat
union all by name
select
    source,
    job_key,
    source_partition,
    machine_id,
    gpu_index,
    trace_minute,
    avg(gpu_util_pct) as gpu_util_pct,
    max(peak_gpu_util_pct) as peak_gpu_util_pct,
    avg(gpu_memory_gib) as gpu_memory_gib,
    max(peak_gpu_memory_gib) as peak_gpu_memory_gib,
    avg(power_w) as power_w
from minutes
where may_repeat
group by all
