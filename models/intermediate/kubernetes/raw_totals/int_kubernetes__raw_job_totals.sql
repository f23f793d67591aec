with pods as (
    select
        *,
        coalesce(floor(start_s / 86400), 1e9) as start_day,
        row_number() over (order by start_s, created_s, uid) as place
    from {{ ref('int_kubernetes__raw_pods') }}
),

ends as (
    select
        *,
        max(end_s) over (
            partition by cluster, namespace, job order by place rows unbounded preceding exclude current row
        ) as earlier_end_s
    from pods
),

marked as (
    select
        *,
        min(if(coalesce(start_s, created_s) < earlier_end_s, start_day, 2e9)) over (
            partition by cluster, namespace, job
        ) as parallel_day
    from ends
),

jobs as (
    select
        cluster,
        min(created_s) as submit_s,
        arg_max_null(has_succeeded, place) as has_succeeded,
        count(start_s) as spans,
        sum(start_s) as summed_start_s,
        min(start_s) as start_s,
        max(end_s) filter (start_s is not null) as end_s,
        fsum(gpus * (end_s - start_s)) filter (end_s > start_s) as gpu_seconds
    from marked
    group by cluster, namespace, job, if(job is not null and start_day < parallel_day, null, uid)
)

select
    'kubernetes' as source,
    cluster,
    count(*) as jobs,
    count(*) filter (has_succeeded) as completed_jobs,
    sum(spans) as spans,
    fsum(gpu_seconds) as gpu_seconds,
    min(submit_s) as first_submit_s,
    favg(submit_s) as mean_submit_s,
    min(start_s) as first_start_s,
    fsum(summed_start_s) / nullif(sum(jobs.spans), 0) as mean_start_s,
    max(end_s) as last_end_s
from jobs
group by cluster
