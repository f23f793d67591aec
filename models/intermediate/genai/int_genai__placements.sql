select
    source,
    job_key,
    span_number,
    gpus,
    'online_inference' as job_type
from {{ ref('int_genai__spans') }}
