select
    cluster,
    revision,
    line,
    account,
    "user" as user_id,
    parent_account,
    "partition" as virtual_cluster,
    raw_shares as shares,
    uses_parent_shares
from {{ source('slurm', 'shares') }}
