select
    source,
    job_key,
    span_number,
    machine_id,
    gpus,
    gpu_model,
    gpus > 0 as has_parts_of_cards,
    cards
from {{ ref('int_kubernetes__pod_gpus') }}
where span_number is not null
