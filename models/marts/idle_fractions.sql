{{ config(
    materialized='incremental', unique_key='job_key', meta={
        'slice_by': 'source', 'only_with': ['machine_readings', 'gpu_minutes', 'pod_totals', 'span_totals'],
        'merges': 'pod_totals', 'recounted': true
    }
) }}

with pod_totals as not materialized (
    select * from {{ ref('int_pod_totals') }}
)

select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    observed_machine_minutes,
    idle_machine_minutes,
    idle_fraction,
    observed_gpu_minutes,
    idle_gpu_minutes,
    util_sum / observed_gpu_minutes as gpu_util_pct,
    observed_gpu_hours / nullif(gpu_hours, 0) as coverage_fraction,
    observed_gpu_hours,
    idle_gpu_hours,
    60 as sample_period_s,
    gpu_kwh,
    idle_gpu_kwh
from {{ ref('int_span_telemetry') }}

union all by name

select
    source,
    min(cluster) as cluster,
    job_id,
    job_key,
    sum(idle_gpu_hours) / sum(observed_gpu_hours) as idle_fraction,
    60 * sum(observed_gpu_hours) as observed_gpu_minutes,
    60 * sum(idle_gpu_hours) as idle_gpu_minutes,
    sum(util_gpu_hours) / nullif(sum(util_weight_gpu_hours), 0) as gpu_util_pct,
    sum(observed_gpu_hours) / nullif(sum(gpu_hours), 0) as coverage_fraction,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours,
    3600 as sample_period_s
from pod_totals as pods
{% if added_parts() %}
    -- Only the pods of the new days are summed again, and dbt replaces their rows.
    where job_key in (
        select added.job_key from pod_totals as added
        where added.source_partition in {{ added_parts() }}
    )
{% endif %}
group by source, job_id, job_key
having sum(pods.observed_gpu_hours) > 0

union all by name

select
    spans.source,
    spans.cluster,
    spans.job_id,
    spans.job_key,
    spans.span_number,
    totals.idle_gpu_hours / totals.observed_gpu_hours as idle_fraction,
    60 * totals.observed_gpu_hours as observed_gpu_minutes,
    60 * totals.idle_gpu_hours as idle_gpu_minutes,
    totals.util_gpu_hours / totals.observed_gpu_hours as gpu_util_pct,
    3600 * totals.observed_gpu_hours / spans.gpu_seconds as coverage_fraction,
    totals.observed_gpu_hours,
    totals.idle_gpu_hours
from {{ ref('int_span_totals') }} as totals
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
where totals.observed_gpu_hours > 0
