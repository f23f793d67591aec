select
    cluster,
    revision,
    line,
    date as day,
    gpus
from {{ source('slurm', 'capacity') }}
