select
    source,
    job_key,
    1 as span_number,
    gpus,
    priority,
    cpu_cores,
    memory_gib
from {{ ref('int_openb__pods') }}
where start_offset_s is not null
