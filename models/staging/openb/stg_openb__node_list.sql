select
    line,
    sn as machine_id,
    model as gpu_model,
    gpu as gpus
from {{ source('openb', 'node_list') }}
