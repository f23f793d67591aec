select
    cluster,
    revision,
    line,
    setting,
    value
from {{ source('slurm', 'config') }}
