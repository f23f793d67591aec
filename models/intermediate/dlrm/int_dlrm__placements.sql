select
    source,
    job_key,
    1 as span_number,
    gpus,
    priority,
    job_type,
    cpu_cores,
    memory_gib
from {{ ref('int_dlrm__instances') }}
