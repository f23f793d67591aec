select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    started_at,
    ended_at,
    gpus,
    node_count as nodes,
    cpu_cores
from {{ ref('int_slurm__records') }}
where span_number is not null
