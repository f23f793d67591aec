{{ config(materialized='ephemeral', meta={'only_with': ['machine_readings', 'gpu_minutes']}) }}

-- The minutes of each hour that belong to a span on a machine, as bits. See int_telemetry_hours for an example.
with hours as (
    select
        *,
        {{ each_hour('started_at', 'ended_at') }} as trace_hour
    from {{ ref('int_placed_spans') }}
    where not has_dates or {{ meets_current_slices() }}
)

select
    source,
    cluster,
    job_key,
    span_number,
    machine_id,
    gpu_indexes,
    trace_hour,
    {{ minutes_before('ended_at') }} - {{ minutes_before('started_at') }} as held_bits,
    -- The minute in which the span ends weighs less than a whole one. `last_shortfall` is the part that it lacks.
    if({{ trace_hour('ended_at') }} = trace_hour, held_bits & (1::bigint << minute(ended_at)), 0) as last_bit,
    1 - microsecond(ended_at) / 6e7 as last_shortfall
from hours
