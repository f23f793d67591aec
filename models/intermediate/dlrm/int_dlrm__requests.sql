select
    source,
    cluster,
    job_id,
    job_key,
    1 as span_number,
    cpu_cores,
    memory_gib
from {{ ref('int_dlrm__instances') }}
