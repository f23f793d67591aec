select
    'slurm' as source,
    cluster,
    machine_id,
    gpu_models as gpu_model,
    gpus,
    true as has_parts_of_cards,
    cards,
    cpu_cores,
    memory_gib,
    partitions,
    gpus_by_model
from {{ ref('int_slurm__inventory') }}
where next_day = date '9999-01-01'
