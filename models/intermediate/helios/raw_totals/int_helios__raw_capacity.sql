select
    'helios' as source,
    cluster,
    unnest(range(epoch(date)::bigint // 3600, epoch(date)::bigint // 3600 + 24)) as trace_hour,
    arg_max_null(total, line) as gpus
from {{ source('helios', 'cluster_gpu_number') }}
group by cluster, date
