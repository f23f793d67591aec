select
    line,
    machine as machine_id,
    if(upper(gpu_type) = 'CPU', null, gpu_type) as gpu_model,
    cap_gpu as gpus,
    cap_cpu::double as cpu_cores,
    cap_mem::double as memory_gib
from {{ source('pai', 'machine_spec') }}
