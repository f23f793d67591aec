with pods as (
    select
        name as job_id,
        qos as priority,
        case upper(pod_phase)
            when 'SUCCEEDED' then 'completed'
            when 'FAILED' then 'failed'
            else if(upper(pod_phase) in ('RUNNING', 'PENDING') and deletion_time = 12902960, 'unfinished', 'unknown')
        end as status,
        creation_time as submit_s,
        scheduled_time as start_s,
        deletion_time as end_s,
        start_s - submit_s as wait_s,
        greatest(end_s - start_s, 0) as run_s,
        if(start_s is not null and num_gpu > 0 and gpu_milli > 0, gpu_milli / 1000 * num_gpu, 0) as gpus,
        gpus * run_s as gpu_seconds
    from {{ source('openb', 'pod_list') }}
)

select
    'openb' as source,
    'openb' as cluster,
    {{ sum_jobs(['priority']) }}
from pods
union all by name
select
    'openb' as source,
    'openb' as cluster,
    {{ sum_spans() }}
from pods
where start_s is not null
