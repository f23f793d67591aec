with jobs as (
    select
        cluster,
        job_id,
        "user" as user_id,
        type as job_type,
        'A100' as gpu_model,
        lower(state) as word,
        {{ raw_slurm_status('word') }} as status,
        epoch(submit_time) as submit_s,
        epoch(start_time) as start_s,
        epoch(end_time) as end_s,
        start_s - submit_s as wait_s,
        if(end_s > start_s, end_s - start_s, null) as run_s,
        if(gpu_num > 0, gpu_num, null) as gpus,
        gpus * run_s as gpu_seconds
    from {{ source('acme', 'job_trace') }}
)

select
    'acme' as source,
    cluster,
    {{ sum_jobs(['user_id', 'job_type', 'gpu_model']) }},
    {{ sum_spans() }}
from jobs
group by cluster
