select
    source,
    cluster,
    job_id,
    job_key,
    1 as span_number,
    started_at,
    ended_at,
    gpus,
    nullif(len(machine_ids), 0)::integer as nodes,
    try_cast(cpu_cores as integer) as cpu_cores,
    status,
    submitted_at,
    exit_code,
    exit_signal,
    if(status = 'unfinished', 'end', null) as censored
from {{ ref('int_supercloud__log') }}
