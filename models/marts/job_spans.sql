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
)

select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    defect is null and row_number() over (
        partition by job_key order by defect is null desc, ended_at desc, span_number desc
    ) = 1 as is_last_span,
    started_at,
    ended_at,
    run_s,
    gpus,
    gpus * run_s as gpu_seconds,
    defect,
    nodes,
    cpu_cores
from judged
