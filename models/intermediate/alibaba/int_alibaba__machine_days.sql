{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    'alibaba' as source,
    cluster,
    machine_id,
    max(trace_hour) as last_hour,
    arg_max_null(gpu_model, trace_hour) as gpu_model,
    arg_max_null(gpus, trace_hour) as gpus,
    arg_max_null(cpu_cores, trace_hour) as cpu_cores,
    {{ alibaba_partition('trace_hour // 24') }} as source_partition
from {{ ref('stg_alibaba__server_hourly') }}
where machine_id is not null
group by all
