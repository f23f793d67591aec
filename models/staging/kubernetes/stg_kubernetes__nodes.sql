select
    cluster,
    node as machine_id,
    hour_start,
    minutes,
    gpus,
    partial_gpus,
    cpu_cores,
    memory_bytes / pow(1024, 3) as memory_gib,
    scrape_period_s
from {{ source('kubernetes', 'nodes') }}
