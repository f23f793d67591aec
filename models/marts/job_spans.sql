with judged as (
    select
        *,
        case
            when stated_run_s >= 0 then null
            when stated_run_s < 0 or ended_at < started_at then 'ends_before_start'
            when started_at is null then 'no_start'
            when ended_at is null then 'no_end'
        end as defect,
        if(defect is null, coalesce(stated_run_s, {{ seconds_between('started_at', 'ended_at') }}), null) as run_s
    from {{ ref('int_spans') }}
),

-- Most jobs have one span, and need no sorting to find their last.
retried as (
    select job_key from judged
    where span_number > 1
),

last_retries as (
    select
        job_key,
        span_number as last_span_number
    from judged
    semi join retried using (job_key)
    where defect is null
    qualify row_number() over (partition by job_key order by ended_at desc, span_number desc) = 1
)

select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    defect is null and span_number = coalesce(last_span_number, span_number) as is_last_span,
    started_at,
    ended_at,
    run_s,
    gpus,
    gpus * run_s as gpu_seconds,
    defect,
    nodes,
    cpu_cores
from judged
left join last_retries using (job_key)
