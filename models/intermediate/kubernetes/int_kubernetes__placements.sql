select
    source,
    job_key,
    span_number,
    machine_id,
    gpus,
    gpu_model
from {{ ref('int_kubernetes__pods') }}
where span_number is not null
