with jobs as (
    select
        instance_sn as job_id,
        if(deletion_time is null, 'unfinished', 'unknown') as status,
        floor(creation_time + 0.5) as submit_s,
        if(scheduled_time is null, 0, floor(scheduled_time + 0.5)) as start_s,
        if(deletion_time is null, 2677541, floor(deletion_time + 0.5)) as end_s,
        start_s - submit_s as wait_s,
        greatest(end_s - start_s, 0) as run_s,
        greatest(gpu_request, 0) as gpus,
        gpus * run_s as gpu_seconds
    from {{ source('dlrm', 'disaggregated_dlrm_trace') }}
)

select
    'dlrm' as source,
    'dlrm' as cluster,
    {{ sum_jobs() }},
    {{ sum_spans() }}
from jobs
