select
    line,
    machine_id,
    number_of_gpus as listed_gpus,
    try_cast(regexp_extract(single_gpu_mem, '(?i)^([0-9.]+) ?GB$', 1) as double) as listed_gpu_memory_gb
from {{ source('philly', 'cluster_machine_list') }}
