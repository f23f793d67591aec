with logged as (
    select
        position,
        jobid as job_id,
        "user" as user_id,
        vc as virtual_cluster,
        case upper(status)
            when 'PASS' then 'completed'
            when 'KILLED' then 'cancelled'
            when 'FAILED' then 'failed'
            else 'unknown'
        end as status,
        submitted_time,
        start_times,
        end_times
    from {{ source('philly', 'cluster_job_log') }}
),

attempts as (
    select
        *,
        unnest(generate_series(1, len(start_times))) as attempt
    from logged
),

sizes as (
    select
        position,
        attempt,
        sum(len(places)) as gpus
    from {{ ref('int_philly__raw_gpus') }}
    group by all
),

spans as (
    select
        * replace (if(attempt = len(start_times), status, 'unknown') as status),
        epoch(start_times[attempt]) as start_s,
        epoch(end_times[attempt]) as end_s,
        start_s - epoch(list_prepend(submitted_time, end_times)[attempt]) as wait_s,
        greatest(end_s - start_s, 0) as run_s,
        gpus * run_s as gpu_seconds
    from attempts
    left join sizes using (position, attempt)
),

runs as (
    select
        position,
        min(start_s) as start_s,
        sum(run_s) as run_s,
        max(gpus) as gpus,
        sum(gpu_seconds) as gpu_seconds
    from spans
    group by position
),

jobs as (
    select
        *,
        epoch(submitted_time) as submit_s,
        start_s - submit_s as wait_s
    from logged
    left join runs using (position)
)

select
    'philly' as source,
    'philly' as cluster,
    {{ sum_jobs(['user_id', 'virtual_cluster']) }}
from jobs
union all by name
select
    'philly' as source,
    'philly' as cluster,
    {{ sum_spans(['virtual_cluster']) }}
from spans
