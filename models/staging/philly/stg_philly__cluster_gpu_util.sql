select
    machine_id,
    {{ philly_utc_minute() }} as utc_minute,
    {{ trace_minute('time') }} as as_printed_minute,
    width,
    gpu_util as gpu_util_pct
from {{ source('philly', 'cluster_gpu_util') }}
