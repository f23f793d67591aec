select
    source,
    cluster,
    machine_id,
    arg_max_null(gpu_model, last_hour) as gpu_model,
    arg_max_null(gpus, last_hour)::integer as gpus,
    arg_max_null(cpu_cores, last_hour) as cpu_cores
from {{ this_slice('int_alibaba__machine_days') }}
group by all
