select
    job_name as job_id,
    worker_name,
    gpu_wrk_util as summed_util_pct
from {{ source('pai', 'sensor_table') }}
