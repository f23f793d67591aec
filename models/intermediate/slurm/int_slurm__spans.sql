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
    cpu_cores,
    submitted_at,
    if(state_name = 'REQUEUED', 'requeued', {{ slurm_status('state_name') }}) as status,
    if(status = 'unfinished', 'end', null) as censored
from {{ ref('int_slurm__records') }}
where span_number is not null
