{{ config(meta={'slice_by': 'telemetry'}) }}

select
    source_partition,
    file_number,
    id_job as job_id,
    node as machine_id,
    gpu_index,
    -- DuckDB reads a time in the repeated hour as the second pass.
    epoch_us(timezone('America/New_York', make_timestamp("minute" * 60000000))) // 60000000
    - if(clock_pass = 1, 60, 0) as utc_minute,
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
