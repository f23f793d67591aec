{{ config(materialized='incremental', meta={'slice_by': ['day', 'job_group'], 'days_from': 'pod_hours'}) }}

with hours as (
    select
        *,
        gpu_hours as card_hours
    from {{ ref('int_pod_hours') }}
    union all by name
    select * from {{ ref('int_span_pod_hours') }}
)

select * replace (coalesce(source_partition, 'all') as source_partition) from hours
