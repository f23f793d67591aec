{{ config(
    materialized='incremental', meta={'slice_by': 'source', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

with machines as (
    select
        job_key,
        span_number,
        machine_id,
        -- More readings than one GPU fewer could give: each GPU has at least one.
        max(if(observed_gpu_minutes > (gpus - 1) * bit_count(observed_minute_bits), gpus, 0)) as measured_gpus,
        bit_count(bit_or(active_gpu_bits)) as active_gpus,
        sum(observed_gpu_hours) as observed_gpu_hours
    from {{ ref('int_observed_hours') }}
    group by job_key, span_number, machine_id
)

select
    spans.source,
    spans.cluster,
    spans.job_id,
    spans.job_key,
    spans.span_number,
    spans.is_last_span,
    spans.gpus,
    sum(machines.measured_gpus)::integer as measured_gpus,
    sum(machines.active_gpus)::integer as active_gpus,
    case
        when sum(machines.active_gpus) > 1 then false
        when sum(machines.measured_gpus) >= spans.gpus then sum(machines.active_gpus) = 1
    end as uses_one_gpu,
    spans.gpu_seconds / 3600 as gpu_hours,
    sum(machines.observed_gpu_hours) as observed_gpu_hours
from machines
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
where spans.gpus >= 2
group by
    spans.source, spans.cluster, spans.job_id, spans.job_key, spans.span_number, spans.is_last_span, spans.gpus,
    spans.gpu_seconds
