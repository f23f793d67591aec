select
    cluster,
    line,
    host,
    node as machine_id
from {{ source('slurm', 'host_map') }}
