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
    created_at as submitted_at,
    status,
    if(status = 'unfinished', 'end', null) as censored
from {{ ref('int_kubernetes__pods') }}
where span_number is not null
