select
    source,
    cluster,
    job_id,
    job_key,
    1 as span_number,
    submitted_at,
    started_at,
    ended_at,
    gpus,
    nodes,
    cpu_cores,
    status
from {{ ref('int_acme__log') }}
