select
    cluster,
    revision,
    line,
    qos,
    priority,
    usage_factor
from {{ source('slurm', 'qos') }}
