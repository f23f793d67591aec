{{ config(
    materialized='sliced_table', meta={'slice_by': 'telemetry', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- The idle rule, for every source with minute telemetry. The minutes of an hour are the bits of one integer, so
-- readings are reduced before they meet the spans, and nothing downstream has to read or sort them again.
with placed_hours as (
    select
        *,
        {{ each_hour('started_at', 'ended_at') }} as trace_hour
    from {{ ref('int_placed_spans') }}
    where machine_id is not null
),

span_hours as materialized (
    select
        source,
        job_key,
        span_number,
        machine_id,
        gpu_slots,
        trace_hour,
        {{ minutes_before('ended_at') }} - {{ minutes_before('started_at') }} as held_bits,
        -- The minute in which the span ends weighs less than a minute, by this share.
        if({{ trace_hour('ended_at') }} = trace_hour, held_bits & (1::bigint << minute(ended_at)), 0) as last_bit,
        1 - microsecond(ended_at) / 6e7 as last_shortfall
    from placed_hours
),

-- A stretch is a part of a machine's hour in which no span starts or ends.
stretch_starts as (
    select
        machine_id,
        trace_hour,
        bit_or(xor(held_bits, held_bits << 1) | last_bit) as start_bits
    from span_hours
    where held_bits - last_bit != (1::bigint << 60) - 1
    group by all
),

machine_minutes as (
    select
        readings.machine_id,
        readings.trace_minute // 60 as trace_hour,
        readings.printed_hours_ahead,
        1::bigint << (readings.trace_minute % 60) as minute_bit,
        bit_count(starts.start_bits & (2 * minute_bit - 1)) as stretch,
        readings.gpu_util_pct
    from {{ ref('int_machine_readings') }} as readings
    left join stretch_starts as starts
        on readings.machine_id = starts.machine_id and readings.trace_minute // 60 = starts.trace_hour
),

machine_readings as (
    select
        * exclude (gpu_util_pct),
        generate_subscripts(gpu_util_pct, 1) as slot,
        unnest(gpu_util_pct) as util
    from machine_minutes
),

stretches as (
    select
        machine_id,
        trace_hour,
        printed_hours_ahead,
        slot,
        bit_or(minute_bit) as observed_bits,
        bit_or(if(util != 0, minute_bit, 0)) as active_bits,
        sum(util) as util_sum
    from machine_readings
    where util is not null
    group by machine_id, trace_hour, printed_hours_ahead, slot, stretch
),

clocked_stretches as (
    select
        stretches.* exclude (trace_hour, util_sum),
        clocks.clock,
        stretches.trace_hour + if(clocks.clock = 'utc', 0, stretches.printed_hours_ahead) as trace_hour,
        -- Stretches follow the spans on the true clock only; on the other, only the bits can be shared out.
        if(clocks.clock = 'utc', stretches.util_sum, null) as util_sum
    from stretches
    cross join (values ('utc'), ('as_printed')) as clocks (clock)
),

held_gpus as (
    select
        * exclude (gpu_slots),
        len(gpu_slots) as gpus,
        unnest(gpu_slots) as slot
    from span_hours
),

file_readings as (
    select
        job_key,
        machine_id,
        'utc' as clock,
        gpu_index as slot,
        trace_minute // 60 as trace_hour,
        if(gpu_util_pct is null, 0, 1::bigint << (trace_minute % 60)) as observed_bits,
        if(gpu_util_pct != 0, observed_bits, 0) as active_bits,
        gpu_util_pct as util_sum,
        -- The GPUs held on a node are those in the job's file for it.
        count(distinct gpu_index) over (partition by job_key, machine_id) as gpus
    from {{ ref('int_gpu_minutes') }}
),

matches as (
    select * from clocked_stretches
    inner join held_gpus using (machine_id, trace_hour, slot)
    union all by name
    select * from file_readings
    inner join span_hours using (job_key, machine_id, trace_hour)
),

gpu_hours as (
    select
        source,
        clock,
        job_key,
        span_number,
        machine_id,
        trace_hour,
        slot,
        gpus,
        last_bit,
        last_shortfall,
        bit_or(observed_bits & held_bits) as observed,
        observed & ~bit_or(active_bits) as zeros,
        sum(util_sum) as util_total,
        sum(util_sum * if(observed_bits & last_bit != 0, 1 - last_shortfall, 1)) as weighted_util_total
    from matches
    where observed_bits & held_bits != 0
    group by source, clock, job_key, span_number, machine_id, trace_hour, slot, gpus, last_bit, last_shortfall
)

select
    source,
    clock,
    job_key,
    span_number,
    machine_id,
    {{ current_partition() }} as source_partition,
    trace_hour,
    gpus,
    bit_or(observed) as observed_minute_bits,
    if(count(*) = gpus, bit_and(zeros), 0) as idle_minute_bits,
    bit_or((observed != zeros)::bigint << (slot % 62)) as active_gpu_bits,
    sum(bit_count(observed))::bigint as observed_gpu_minutes,
    sum(bit_count(zeros))::bigint as idle_gpu_minutes,
    sum(util_total) as util_sum,
    sum(bit_count(observed) - last_shortfall * bit_count(observed & last_bit)) / 60 as observed_gpu_hours,
    sum(bit_count(zeros) - last_shortfall * bit_count(zeros & last_bit)) / 60 as idle_gpu_hours,
    sum(weighted_util_total) / 60 as util_gpu_hours
from gpu_hours
group by source, clock, job_key, span_number, machine_id, trace_hour, gpus
