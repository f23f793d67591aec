select
    line,
    sn as machine_id,
    model as gpu_model,
    gpu as gpus,
    cpu_milli / 1000 as cpu_cores,
    memory_mib / 1024 as memory_gib
from {{ source('openb', 'node_list') }}
