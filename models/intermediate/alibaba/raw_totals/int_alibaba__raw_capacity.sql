{{ config(meta={'slice_by': 'day'}) }}

with servers as (
    select
        24 * day::bigint + hour as trace_hour,
        arg_max_null(cluster_id, line) as cluster,
        arg_max_null(gpu_count, line) as gpus
    from {{ source('alibaba', 'server_hourly') }}
    group by day, hour, server_id
)

select
    'alibaba' as source,
    cluster,
    trace_hour,
    sum(gpus) as gpus,
    'day-' || trace_hour // 24 as source_partition
from servers
group by cluster, trace_hour
