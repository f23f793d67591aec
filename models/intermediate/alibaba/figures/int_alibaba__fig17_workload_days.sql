{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with hours as (
    select
        workload_id,
        trace_hour,
        {{ alibaba_exact('sum(requested_gpus)') }} as gpus,
        coalesce(sum(requested_cpu_cores), 0) as cpu_cores,
        coalesce(bool_or(is_genai), false) as is_genai
    from {{ ref('stg_alibaba__pod_hourly') }}
    where {{ alibaba_in_week() }} and requested_gpus > 0 and workload_id is not null
    group by workload_id, trace_hour
)

select
    'alibaba' as source,
    *,
    {{ alibaba_partition('trace_hour // 24') }} as source_partition
from hours
qualify row_number() over (partition by workload_id, trace_hour // 24 order by gpus desc, trace_hour asc) = 1
