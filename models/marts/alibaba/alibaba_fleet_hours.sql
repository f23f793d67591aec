{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with sums as (
    select
        day,
        trace_hour,
        cluster,
        gpu_model,
        job_type,
        priority,
        count(*) as pod_rows,
        sum(if(is_standby, gpu_hours, 0)) as standby_gpu_hours,
        {{ alibaba_usage_sums() }}
    from {{ ref('stg_alibaba__pod_hourly') }}
    where gpu_hours > 0
    group by day, trace_hour, cluster, gpu_model, job_type, priority
)

select
    'alibaba' as source,
    * exclude (util_gpu_hours, util_weight_gpu_hours),
    util_gpu_hours / util_weight_gpu_hours as gpu_util_pct,
    {{ alibaba_partition() }} as source_partition
from sums
