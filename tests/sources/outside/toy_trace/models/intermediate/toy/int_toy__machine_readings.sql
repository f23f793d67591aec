select 'toy' as source, cluster, node as machine_id, minute as trace_minute, [util] as gpu_util_pct, source_partition
from {{ source('toy', 'readings') }}
