select
    'kubernetes' as source,
    cluster,
    epoch_ms(hour_start) // 3600000 as trace_hour,
    fsum(gpus * minutes) / max(minutes) as gpus
from {{ source('kubernetes', 'nodes') }}
group by cluster, hour_start
