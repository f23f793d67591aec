select
    cluster,
    revision,
    line,
    "partition" as virtual_cluster,
    priority_job_factor,
    priority_tier
from {{ source('slurm', 'partitions') }}
