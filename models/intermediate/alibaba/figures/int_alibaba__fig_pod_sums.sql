{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    'alibaba' as source,
    day,
    if({{ alibaba_in_week() }}, hour, null) as hour,
    gpu_model,
    job_type,
    model_type,
    priority,
    requested_gpus > 0 as requests_gpus,
    requested_gpu_memory_gib > 0 as requests_gpu_memory,
    requested_gpus < 1 as is_fraction,
    is_ready and not is_standby as is_serving,
    count(*) as pod_rows,
    sum(gpu_hours) as held,
    sum(requested_gpus) as requested,
    sum(gpu_util_pct) as util_sum,
    count(gpu_util_pct) as readings,
    {{ alibaba_partition('min(day)') }} as source_partition
from {{ ref('stg_alibaba__pod_hourly') }}
group by all
