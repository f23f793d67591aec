select
    machine_id,
    {{ philly_utc_minute() }} as trace_minute,
    mem_total / 1048576 as memory_total_gib,
    (mem_total - mem_free) / 1048576 as memory_used_gib
from {{ source('philly', 'cluster_mem_util') }}
