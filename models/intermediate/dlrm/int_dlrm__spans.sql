select
    source,
    cluster,
    job_id,
    job_key,
    1 as span_number,
    gpus,
    cpu_cores,
    status,
    coalesce(scheduled_offset_s, 0) as start_offset_s,
    -- The window's end is not published. This is the latest time in the whole file.
    coalesce(deleted_offset_s, 2677541) as end_offset_s,
    start_offset_s - submit_offset_s as stated_wait_s,
    {{ censoring('scheduled_offset_s is null', 'deleted_offset_s is null') }} as censored
from {{ ref('int_dlrm__instances') }}
