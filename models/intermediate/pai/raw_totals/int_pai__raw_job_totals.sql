with runs as (
    select
        job,
        min(start_time) as start_s,
        max(usable_end) as end_s,
        fsum(gpu_seconds) as gpu_seconds
    from {{ ref('int_pai__raw_instances') }}
    group by job
),

tasks as (
    select
        md5_number(job_name) as job,
        arg_min_null(inst_num * greatest(plan_gpu, 0) / 100, line) as gpus
    from {{ source('pai', 'task_table') }}
    group by job, task_name
),

sizes as (
    select
        job,
        sum(gpus) as gpus
    from tasks
    group by job
),

-- Of the jobs that share a name, the first has the instances.
listed as (
    select
        job_name as job_id,
        "user" as user_id,
        case upper(status)
            when 'TERMINATED' then 'completed'
            when 'FAILED' then 'failed'
            else if(upper(status) in ('RUNNING', 'WAITING'), 'unfinished', 'unknown')
        end as status,
        if(start_time > 0, start_time, null) as submit_s,
        if(row_number() over (partition by job_name order by submit_s, line) = 1, md5_number(job_name), null) as job
    from {{ source('pai', 'job_table') }}
),

jobs as (
    select
        listed.*,
        runs.* exclude (job),
        sizes.gpus,
        runs.start_s - listed.submit_s as wait_s,
        runs.end_s - runs.start_s as run_s
    from listed
    left join runs using (job)
    left join sizes on runs.job = sizes.job
)

select
    'pai' as source,
    'pai' as cluster,
    {{ sum_jobs(['user_id']) }}
from jobs
union all by name
select
    'pai' as source,
    'pai' as cluster,
    {{ sum_spans() }}
from jobs
where start_s is not null
