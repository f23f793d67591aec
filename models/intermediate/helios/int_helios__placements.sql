select
    source,
    job_key,
    1 as span_number,
    gpus,
    cpu_cores
from {{ ref('int_helios__log') }}
where gpus > 0
