{{ config(meta={'only_with': ['machine_readings', 'gpu_minutes', 'pod_totals']}) }}

select
    spans.source,
    jobs.user_id,
    jobs.virtual_cluster,
    jobs.job_type,
    jobs.model,
    count(*) as spans,
    sum(spans.observed_gpu_hours) as observed_gpu_hours,
    sum(spans.idle_gpu_hours) as idle_gpu_hours,
    max(spans.sample_period_s) as sample_period_s
from {{ this_slice('idle_fractions') }} as spans
left join {{ this_slice('jobs') }} as jobs using (job_key)
group by all
