select
    machine_id,
    {{ philly_utc_minute() }} as trace_minute,
    if(is_pst, -8, -7) as printed_hours_ahead,
    width,
    gpu_util as gpu_util_pct
from {{ source('philly', 'cluster_gpu_util') }}
