select
    line,
    job_name as job_id,
    task_name,
    inst_num as instances,
    greatest(plan_gpu, 0) / 100 as gpus,
    gpu_type as gpu_model
from {{ source('pai', 'task_table') }}
