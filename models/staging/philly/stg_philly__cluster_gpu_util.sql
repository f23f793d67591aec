select
    machine_id,
    {{ philly_utc_minute() }} as trace_minute,
    is_pst,
    width,
    gpu_util as gpu_util_pct
from {{ source('philly', 'cluster_gpu_util') }}
