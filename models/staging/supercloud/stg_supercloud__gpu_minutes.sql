{{ config(meta={'slice_by': 'shard'}) }}

-- Looking up a time zone is slow, so it is done for each hour. DuckDB reads the repeated hour as its second pass.
with hours as (
    select
        "minute" // 60 as clock_hour,
        epoch_us(timezone('America/New_York', {{ hour_start('min("minute") // 60') }})) // 60000000
        - 60 * (min("minute") // 60) as minutes_behind
    from {{ source('supercloud', 'gpu_minutes') }}
    group by clock_hour
)

select
    source_partition,
    file_number,
    id_job as job_id,
    node as machine_id,
    gpu_index,
    minutes_behind - if(clock_pass = 1, 60, 0) as utc_offset_minutes,
    "minute" + utc_offset_minutes as utc_minute,
    clock_pass,
    samples,
    utilization_gpu_pct_zeros as zero_samples,
    utilization_gpu_pct_mean as gpu_util_pct,
    utilization_gpu_pct_peak as peak_gpu_util_pct,
    utilization_memory_pct_mean as memory_bandwidth_pct,
    memory_used_mib_mean / 1024 as gpu_memory_gib,
    memory_used_mib_peak / 1024 as peak_gpu_memory_gib,
    power_draw_w_mean as power_w
from {{ source('supercloud', 'gpu_minutes') }}
left join hours on "minute" // 60 = clock_hour
