{{ config(meta={'slice_by': 'job_group'}) }}

-- A log that has grown is loaded again whole. Of the copies of a minute, the fullest counts.
with copies as (
    select
        logs.source_partition,
        logs.job_key,
        logs.machine_id,
        samples.gpu_index,
        samples.trace_minute,
        samples.revision,
        count(*) as sample_count,
        avg(samples.gpu_util_pct) as gpu_util_pct,
        avg(samples.gpu_memory_gib) as gpu_memory_gib,
        avg(samples.power_w) as power_w
    from {{ ref('stg_slurm__nvidia_smi') }} as samples
    inner join {{ this_slice('int_slurm__gpu_logs') }} as logs
        using (source_partition, cluster, log_job_id, machine_id, time_zone)
    where logs.job_key is not null
    group by all
)

select
    'slurm' as source,
    source_partition,
    job_key,
    machine_id,
    gpu_index,
    trace_minute,
    arg_max_null(gpu_util_pct, (sample_count << 32) + revision) as gpu_util_pct,
    arg_max_null(gpu_memory_gib, (sample_count << 32) + revision) as gpu_memory_gib,
    arg_max_null(power_w, (sample_count << 32) + revision) as power_w
from copies
group by all
