with pods as (
    select
        *,
        coalesce(floor(start_s / 86400), 1e9) as start_day,
        row_number() over (order by start_s, created_s, uid) as place
    from {{ ref('int_kubernetes__raw_held') }}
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

named as (
    select
        *,
        if(job is not null and start_day < parallel_day, null, uid) as own_uid,
        if(own_uid is null, job, pod_name) as job_id,
        if(has_start_time, start_s - created_s, null) as wait_s,
        greatest(end_s - start_s, 0) as run_s,
        gpus * run_s as gpu_seconds
    from marked
),

jobs as (
    select
        cluster,
        job_id,
        arg_max(named.account, place) as account,
        arg_max(named.user_id, place) as user_id,
        arg_max(named.status, place) as status,
        arg_max(named.gpu_model, place) as gpu_model,
        min(created_s) as submit_s,
        min(named.start_s) as start_s,
        if(arg_min(has_start_time, named.start_s), min(named.start_s) - min(created_s), null) as wait_s,
        fsum(named.run_s) as run_s,
        max(named.gpus) filter (named.start_s is not null) as gpus,
        fsum(named.gpu_seconds) as gpu_seconds
    from named
    group by cluster, namespace, job_id, own_uid
)

select
    'kubernetes' as source,
    cluster,
    {{ sum_jobs(['account', 'user_id', 'gpu_model']) }}
from jobs
group by cluster
union all by name
select
    'kubernetes' as source,
    cluster,
    {{ sum_spans(['account']) }}
from named
where start_s is not null
group by cluster
