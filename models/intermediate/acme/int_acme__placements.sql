select
    source,
    job_key,
    1 as span_number,
    gpus,
    gpu_model,
    job_type,
    cpu_cores
from {{ ref('int_acme__log') }}
