with instances as (
    select
        gpu_request,
        floor(creation_time + 0.5) as submit_s,
        if(scheduled_time is null, 0, floor(scheduled_time + 0.5)) as start_s,
        if(deletion_time is null, 2677541, floor(deletion_time + 0.5)) as end_s
    from {{ source('dlrm', 'disaggregated_dlrm_trace') }}
)

select
    'dlrm' as source,
    'dlrm' as cluster,
    count(*) as jobs,
    count(*) as spans,
    sum(gpu_request * (end_s - start_s)) filter (gpu_request > 0 and end_s > start_s) as gpu_seconds,
    min(submit_s) as first_submit_s,
    avg(submit_s) as mean_submit_s,
    min(start_s) as first_start_s,
    avg(start_s) as mean_start_s,
    max(end_s) as last_end_s
from instances
