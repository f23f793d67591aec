{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    'alibaba' as source,
    fsum(60 * used_gpu_hours) filter (avg_gpu_sm_util is not null) as observed_gpu_minutes,
    fsum(60 * used_gpu_hours) filter (avg_gpu_sm_util = 0) as idle_gpu_minutes,
    fsum(used_gpu_hours) as gpu_hours,
    fsum(used_gpu_hours * (24 * day + hour)) as timed_gpu_hours,
    fsum(used_gpu_hours * avg_gpu_sm_util / gpu_request) filter (gpu_request > 0) as util_gpu_hours,
    fsum(used_gpu_hours * {{ weight_of('pod_id') }}) as gpu_hours_by_pod,
    {{ weight_of("'pod'") }} as known_weight,  -- shows whether DuckDB still gives the weights that it gave then
    'day-' || day as source_partition
from {{ source('alibaba', 'pod_hourly') }}
where used_gpu_hours > 0
group by day
