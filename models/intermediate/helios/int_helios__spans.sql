select
    source,
    cluster,
    job_id,
    job_key,
    1 as span_number,
    started_at,
    ended_at,
    gpus,
    nodes,
    cpu_cores
from {{ ref('int_helios__log') }}
