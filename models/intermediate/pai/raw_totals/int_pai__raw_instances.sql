{{ config(materialized='table') }}

with tasks as (
    select
        job_name,
        task_name,
        arg_min_null(plan_gpu, line) as plan_gpu
    from {{ source('pai', 'task_table') }}
    group by all
)

select
    'pai' as source,
    md5_number(instances.job_name) as job,
    md5_number(instances.worker_name) as worker,  -- millions of the long names would not fit in memory
    instances.start_time,
    if(instances.end_time >= instances.start_time, instances.end_time, null) as usable_end,
    if(tasks.plan_gpu > 0, (usable_end - instances.start_time) * tasks.plan_gpu / 100, null) as gpu_seconds
from {{ source('pai', 'instance_table') }} as instances
left join tasks using (job_name, task_name)
where
    instances.start_time > 0
    and instances.job_name in (select jobs.job_name from {{ source('pai', 'job_table') }} as jobs)
