{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    source,
    day,
    machine_id,
    {{ alibaba_gpu_family() }} as gpu_family,
    arg_max(last_gpus, last_hour) as gpus,
    {{ alibaba_partition() }} as source_partition
from (
    select
        source,
        day,
        machine_id,
        gpu_model,
        max(trace_hour) as last_hour,
        arg_max(gpus, trace_hour) as last_gpus
    from {{ this_slice('alibaba_server_hours') }}
    where gpus > 0
    group by all
)
group by all
