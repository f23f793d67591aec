{{ config(meta={'slice_by': 'job_group'}) }}

select
    cluster,
    revision,
    time_zone,
    job_id as log_job_id,
    node as machine_id,
    "index" as gpu_index,
    {{ trace_minute('timestamp_utc') }} as trace_minute,
    utilization_gpu as gpu_util_pct,
    memory_used / 1024 as gpu_memory_gib,
    power_draw as power_w,
    source_partition
from {{ source('slurm', 'nvidia_smi') }}
