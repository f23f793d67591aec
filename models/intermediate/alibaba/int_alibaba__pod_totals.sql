{{ config(materialized='sliced_table', meta={'slice_by': 'hours'}) }}

with pods as (
    select
        cluster,
        pod_id,
        job_type,
        model_type as model,
        {{ alibaba_usage_sums() }}
    from {{ ref('stg_alibaba__pod_hourly') }}
    where gpu_hours > 0
    group by cluster, pod_id, job_type, model_type
)

select
    'alibaba' as source,
    pod_id as job_id,
    {{ job_key("'alibaba'", 'pod_id') }} as job_key,
    * exclude (pod_id),
    {{ current_partition() }} as source_partition
from pods
