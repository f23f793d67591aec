select
    cluster,
    node as machine_id,
    hour_start,
    minutes,
    gpus
from {{ source('kubernetes', 'nodes') }}
