select
    machine_id,
    {{ philly_utc_minute() }} as trace_minute,
    cpu_util as cpu_util_pct
from {{ source('philly', 'cluster_cpu_util') }}
