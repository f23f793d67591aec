{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with pods as (
    select
        day,
        cluster,
        pod_id,
        job_type,
        model_type as model,
        {{ alibaba_usage_sums() }}
    from {{ ref('stg_alibaba__pod_hourly') }}
    where gpu_hours > 0
    group by day, cluster, pod_id, job_type, model_type
)

select
    'alibaba' as source,
    pod_id as job_id,
    {{ job_key("'alibaba'", 'pod_id') }} as job_key,
    * exclude (day, pod_id),
    {{ alibaba_partition() }} as source_partition
from pods
-- A fixed order keeps the last digits of the sums over days the same from one rebuild to the next.
order by source_partition
