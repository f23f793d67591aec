with spans as (
    select
        job_key,
        min(started_at) as started_at,
        max(if(is_last_span, ended_at, null)) as ended_at,
        sum(run_s) as run_s,
        sum(gpu_seconds) as gpu_seconds,
        count(*) as span_count,
        max(gpus) as gpus
    from {{ this_slice('job_spans') }}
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
    coalesce(jobs.stated_wait_s, {{ seconds_between('jobs.submitted_at', 'spans.started_at') }}) as wait_s,
    spans.run_s,
    spans.gpu_seconds,
    coalesce(spans.span_count, 0)::integer as span_count,
    spans.gpus,
    jobs.job_type,
    jobs.model,
    jobs.priority,
    jobs.gpu_model
from {{ ref('int_jobs') }} as jobs
left join spans using (job_key)
