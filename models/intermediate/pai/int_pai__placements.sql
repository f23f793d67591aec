select
    source,
    job_key,
    1 as span_number,
    machine_id,
    gpus,
    gpu_model,
    start_offset_s,
    end_offset_s
from {{ ref('int_pai__instances') }}
where is_usable
