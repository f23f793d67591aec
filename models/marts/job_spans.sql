{{ config(materialized='incremental', meta={'slice_by': 'jobs'}) }}

with spans as (
    select
        * replace (
            {{ offset_s('started_at', 'start_offset_s') }} as start_offset_s,
            {{ offset_s('ended_at', 'end_offset_s') }} as end_offset_s
        )
    from {{ ref('int_spans') }}
),

judged as (
    select
        *,
        case
            when stated_run_s >= 0 then null
            when stated_run_s < 0 or end_offset_s < start_offset_s then 'ends_before_start'
            when start_offset_s is null then 'no_start'
            when end_offset_s is null then 'no_end'
        end as defect,
        case
            when defect is null
                then coalesce(
                    stated_run_s, {{ seconds_between('started_at', 'ended_at') }}, end_offset_s - start_offset_s
                )
        end as run_s
    from spans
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
    qualify row_number() over (partition by job_key order by end_offset_s desc, span_number desc) = 1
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
    if(defect is null, coalesce(stated_gpu_seconds, gpus * run_s), null) as gpu_seconds,
    defect,
    nodes,
    cpu_cores,
    start_offset_s,
    end_offset_s,
    coalesce(status, 'unknown') as status,
    coalesce(stated_wait_s, {{ seconds_between('submitted_at', 'started_at') }}) as wait_s,
    exit_code,
    exit_signal,
    if(defect is null, censored, null) as censored,
    coalesce(is_inferred, false) as is_inferred,
    coalesce(source_partition, 'all') as source_partition
from judged
left join last_retries using (job_key)
