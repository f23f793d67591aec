select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    started_at,
    ended_at,
    gpus,
    1 as nodes,
    if(has_start_time, created_at, null) as submitted_at,
    status,
    account,
    {{ censoring('is_cut_at_start', "status = 'unfinished'") }} as censored
from {{ ref('int_kubernetes__pod_gpus') }}
where span_number is not null
