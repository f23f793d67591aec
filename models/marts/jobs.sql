{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

-- Most jobs have one span. Grouping only the others keeps tens of millions of jobs from spilling to disk.
with retried as materialized (
    select distinct job_key from {{ this_slice('job_spans') }}
    where span_number != 1
),

attempts as not materialized (
    select
        job_key,
        started_at,
        if(is_last_span, ended_at, null) as ended_at,
        start_offset_s,
        if(is_last_span, end_offset_s, null) as end_offset_s,
        run_s,
        gpu_seconds,
        1 as span_count,
        gpus,
        span_number = 1 and censored in ('start', 'both') as is_cut_at_start,
        is_last_span and censored in ('end', 'both') as is_cut_at_end
    from {{ this_slice('job_spans') }}
),

spans as (
    select * from attempts
    anti join retried using (job_key)
    union all by name
    select
        job_key,
        min(started_at) as started_at,
        max(ended_at) as ended_at,
        min(start_offset_s) as start_offset_s,
        max(end_offset_s) as end_offset_s,
        sum(run_s) as run_s,
        sum(gpu_seconds) as gpu_seconds,
        count(*)::integer as span_count,
        max(gpus) as gpus,
        bool_or(is_cut_at_start) as is_cut_at_start,
        bool_or(is_cut_at_end) as is_cut_at_end
    from attempts
    semi join retried using (job_key)
    group by job_key
)

select
    jobs.source,
    jobs.cluster,
    jobs.job_id,
    jobs.job_key,
    jobs.user_id,
    jobs.virtual_cluster,
    jobs.status,
    jobs.source_status,
    jobs.submitted_at,
    spans.started_at,
    spans.ended_at,
    if(jobs.is_wait_unknown, null, coalesce(
        jobs.stated_wait_s,
        {{ seconds_between('jobs.submitted_at', 'spans.started_at') }},
        spans.start_offset_s - jobs.submit_offset_s
    )) as wait_s,
    spans.run_s,
    spans.gpu_seconds,
    coalesce(spans.span_count, 0) as span_count,
    spans.gpus,
    jobs.job_type,
    jobs.model,
    jobs.priority,
    jobs.gpu_model,
    {{ offset_s('jobs.submitted_at', 'jobs.submit_offset_s') }} as submit_offset_s,
    spans.start_offset_s,
    spans.end_offset_s,
    jobs.workload_id,
    {{ censoring('spans.is_cut_at_start', 'spans.is_cut_at_end') }} as censored,
    jobs.account,
    jobs.qos,
    jobs.time_limit_s,
    jobs.array_job_id,
    jobs.eligible_at,
    {{ seconds_between('jobs.eligible_at', 'spans.started_at') }} as eligible_wait_s,
    jobs.gpu_sharing,
    coalesce(jobs.source_partition, 'all') as source_partition,
    jobs.requested_gpus,
    jobs.is_gpu_model_from_node is true as is_gpu_model_from_node
from {{ ref('int_jobs') }} as jobs
left join spans using (job_key)
