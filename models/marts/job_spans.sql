{{ config(materialized='incremental', meta={'slice_by': 'jobs'}) }}

with spans as (
    {{ judged_spans(ref('int_spans')) }}
),

last_retries as (
    select
        job_key,
        last_span_number
    from {{ this_slice('int_last_retries') }}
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
from spans
left join last_retries using (job_key)
