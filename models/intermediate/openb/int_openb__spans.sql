select
    source,
    cluster,
    job_id,
    job_key,
    1 as span_number,
    start_offset_s,
    end_offset_s,
    gpus,
    status,
    start_offset_s - submit_offset_s as stated_wait_s,
    if(status = 'unfinished', 'end', null) as censored
from {{ ref('int_openb__pods') }}
where start_offset_s is not null
