{{ config(meta={'slice_by': 'day'}) }}

select
    24::bigint * day + hour as trace_hour,
    line,
    server_id as machine_id,
    cluster_id as cluster,
    asw_id as switch_id,
    gpu_spec_public as gpu_model,
    gpu_count as gpus,
    cpu_capacity_cores as cpu_cores
from {{ source('alibaba', 'server_hourly') }}
