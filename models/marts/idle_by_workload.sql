{{ config(
    materialized='incremental', meta={
        'slice_by': 'source', 'only_with': ['machine_readings', 'gpu_minutes', 'pod_totals', 'span_totals']
    }
) }}

-- Pods carry their own type and model, since they need not be in `jobs`.
with observed as (
    select
        source,
        jobs.user_id,
        attempts.virtual_cluster,
        jobs.job_type,
        jobs.model,
        spans.observed_gpu_hours,
        spans.idle_gpu_hours,
        spans.sample_period_s
    from {{ this_slice('idle_fractions') }} as spans
    inner join {{ this_slice('jobs') }} as jobs using (source, job_key)
    inner join {{ this_slice('job_spans') }} as attempts using (source, job_key, span_number)
    union all by name
    select
        source,
        job_type,
        model,
        observed_gpu_hours,
        idle_gpu_hours,
        gpu_hours as pod_gpu_hours,
        3600 as sample_period_s
    from {{ ref('int_pod_totals') }}
    union all by name
    select
        source,
        user_id,
        virtual_cluster,
        shared_idle_gpu_hours,
        60 as sample_period_s
    from {{ this_slice('monthly_usage') }}
    where shared_idle_gpu_hours is not null
)

select
    source,
    user_id,
    virtual_cluster,
    job_type,
    model,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours,
    max(sample_period_s) as sample_period_s,
    sum(shared_idle_gpu_hours) as shared_idle_gpu_hours,
    sum(pod_gpu_hours) as pod_gpu_hours
from observed
group by all
having sum(observed.observed_gpu_hours) > 0 or count(observed.shared_idle_gpu_hours) > 0
