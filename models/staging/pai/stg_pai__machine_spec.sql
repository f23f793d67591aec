select
    line,
    machine as machine_id,
    if(upper(gpu_type) = 'CPU', null, gpu_type) as gpu_model,
    cap_gpu as gpus
from {{ source('pai', 'machine_spec') }}
