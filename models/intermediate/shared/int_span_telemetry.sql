{{ config(materialized='ephemeral', meta={'only_with': ['machine_readings', 'gpu_minutes']}) }}

-- Each observed span's totals.
with totals as (
    select
        job_key,
        span_number,
        sum(bit_count(observed_minute_bits))::bigint as observed_machine_minutes,
        sum(bit_count(idle_minute_bits))::bigint as idle_machine_minutes,
        sum(observed_gpu_minutes)::double as observed_gpu_minutes,
        sum(idle_gpu_minutes)::double as idle_gpu_minutes,
        sum(util_sum) as util_sum,
        sum(observed_gpu_hours) as observed_gpu_hours,
        sum(idle_gpu_hours) as idle_gpu_hours,
        sum(gpu_kwh) as gpu_kwh,
        sum(idle_gpu_kwh) as idle_gpu_kwh
    from {{ ref('int_observed_hours') }}
    group by all
)

select
    totals.*,
    spans.source,
    spans.cluster,
    spans.job_id,
    spans.is_last_span,
    spans.is_inferred,
    spans.run_s,
    spans.gpu_seconds / 3600 as gpu_hours,
    totals.idle_machine_minutes / totals.observed_machine_minutes as idle_fraction
from totals
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
