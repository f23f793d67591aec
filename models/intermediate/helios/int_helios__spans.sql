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
    cpu_cores,
    submitted_at,
    virtual_cluster,
    {{ slurm_status('source_status') }} as status,
    if(status = 'unfinished', 'end', null) as censored
from {{ ref('int_helios__log') }}
