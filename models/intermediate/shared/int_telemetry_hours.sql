{{ config(
    materialized='sliced_table', meta={'slice_by': 'telemetry', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- The idle rule, for every source with minute telemetry. An hour's minutes are kept as the bits of one integer,
-- so that nothing downstream has to read or sort the readings again.
with span_hours as (
    select
        source,
        job_key,
        span_number,
        machine_id,
        gpu_slots,
        epoch_us(started_at) as start_us,
        epoch_us(ended_at) as end_us,
        {{ each_hour('started_at', 'ended_at') }} as trace_hour
    from {{ ref('int_placed_spans') }}
    where machine_id is not null
),

held_readings as (
    select
        spans.source,
        readings.clock,
        spans.job_key,
        spans.span_number,
        spans.machine_id,
        readings.trace_minute,
        spans.end_us,
        list_select(readings.gpu_util_pct, spans.gpu_slots) as held
    from {{ ref('int_machine_readings') }} as readings
    inner join span_hours as spans
        on
            readings.machine_id = spans.machine_id
            and readings.trace_minute // 60 = spans.trace_hour
            and readings.trace_minute * 60000000 >= spans.start_us
            and readings.trace_minute * 60000000 < spans.end_us
),

file_readings as (
    select
        *,
        -- The GPUs held on a node are those in the job's file for it.
        count(distinct gpu_index) over (partition by job_key, machine_id) as file_gpus
    from {{ ref('int_gpu_minutes') }}
),

machine_minutes as (
    select
        * exclude (held),
        len(held) as gpus,
        list_count(held) as readings,
        list_sum(held) as util_sum,
        list_bit_or(list_transform(held, lambda util, slot: (util != 0)::bigint << slot))  -- noqa: PRS, LT01
            as active_gpu_bits
    from held_readings
    union all by name
    select
        spans.source,
        'utc' as clock,
        spans.job_key,
        spans.span_number,
        spans.machine_id,
        readings.trace_minute,
        spans.end_us,
        readings.file_gpus as gpus,
        count(readings.gpu_util_pct) as readings,
        sum(readings.gpu_util_pct) as util_sum,
        bit_or((readings.gpu_util_pct != 0)::bigint << (readings.gpu_index % 62)) as active_gpu_bits
    from file_readings as readings
    inner join span_hours as spans
        on
            readings.job_key = spans.job_key
            and readings.machine_id = spans.machine_id
            and readings.trace_minute // 60 = spans.trace_hour
            and readings.trace_minute * 60000000 >= spans.start_us
            and readings.trace_minute * 60000000 < spans.end_us
    group by all
),

observed_minutes as (
    select
        *,
        1::bigint << (trace_minute % 60) as minute_bit,
        readings - bit_count(active_gpu_bits) as zeros,
        least(end_us - trace_minute * 60000000, 60000000) / 3.6e9 as weight_hours
    from machine_minutes
    where readings > 0
)

select
    source,
    clock,
    job_key,
    span_number,
    machine_id,
    {{ current_partition() }} as source_partition,
    trace_minute // 60 as trace_hour,
    max(gpus) as gpus,
    bit_or(minute_bit) as observed_minute_bits,
    bit_or(if(zeros = gpus, minute_bit, 0)) as idle_minute_bits,
    bit_or(active_gpu_bits) as active_gpu_bits,
    sum(readings)::bigint as observed_gpu_minutes,
    sum(zeros)::bigint as idle_gpu_minutes,
    sum(util_sum) as util_sum,
    sum(readings * weight_hours) as observed_gpu_hours,
    sum(zeros * weight_hours) as idle_gpu_hours,
    sum(util_sum * weight_hours) as util_gpu_hours
from observed_minutes
group by source, clock, job_key, span_number, machine_id, trace_minute // 60
