{{ config(
    materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- Idle minutes belong to the same run when the same number of active minutes comes before them.
with hours as (
    select
        job_key,
        span_number,
        machine_id,
        trace_hour,
        gpus,
        idle_minute_bits,
        xor(observed_minute_bits, idle_minute_bits) as active_bits,
        (sum(bit_count(active_bits)) over (machine order by trace_hour) - bit_count(active_bits))::bigint as earlier,
        (sum(bit_count(active_bits)) over machine)::bigint as active_minutes
    from {{ ref('int_observed_hours') }}
    window machine as (partition by job_key, span_number, machine_id)
),

runs as (
    select
        hours.job_key,
        hours.span_number,
        hours.machine_id,
        hours.active_minutes,
        hours.earlier + bit_count(hours.active_bits & ((1::bigint << minutes.range) - 1)) as active_before,
        min(hours.trace_hour * 60 + minutes.range) as first_minute,
        count(*) as idle_minutes,
        max(hours.gpus) as gpus
    from hours
    cross join range(60) as minutes
    where hours.idle_minute_bits != 0 and (hours.idle_minute_bits >> minutes.range) & 1 = 1
    group by all
)

select
    spans.source,
    spans.cluster,
    spans.job_id,
    runs.job_key,
    runs.span_number,
    runs.machine_id,
    if(spans.started_at is null, null, make_timestamp(runs.first_minute * 60000000)) as started_at,
    runs.idle_minutes,
    case
        when runs.active_minutes = 0 then 'whole'
        when runs.active_before = 0 then 'start'
        when runs.active_before = runs.active_minutes then 'end'
        else 'middle'
    end as position,
    runs.gpus::integer as gpus,
    spans.source_partition,
    (runs.first_minute * 60)::double as start_offset_s
from runs
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
