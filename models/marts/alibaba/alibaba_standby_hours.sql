{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    source,
    day,
    trace_hour,
    cluster,
    gpu_model,
    count(*) filter (is_listed) as listed_servers,
    sum(gpus) as capacity_gpu_hours,
    sum(hp_gpu_hours) as hp_gpu_hours,
    sum(lp_gpu_hours) as lp_gpu_hours,
    sum(standby_gpu_hours) as standby_gpu_hours,
    sum(least(standby_gpu_hours, lp_gpu_hours)) as harvested_gpu_hours,
    harvested_gpu_hours / nullif(sum(standby_gpu_hours), 0) as harvested_fraction,
    {{ alibaba_partition() }} as source_partition
from {{ this_slice('alibaba_server_hours') }}
group by source, day, trace_hour, cluster, gpu_model
