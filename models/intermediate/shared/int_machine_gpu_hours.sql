{{ config(materialized='incremental', meta={'slice_by': ['day', 'shard'], 'only_with': ['machine_readings']}) }}

-- Readings of whole machines are reduced before they meet the spans, because there are hundreds of millions of them.
-- A sum of utilisation cannot be split afterwards, so an hour is cut into stretches wherever a span starts or ends.
with stretch_starts as (
    select
        source,
        cluster,
        machine_id,
        trace_hour,
        bit_or(xor(held_bits, held_bits << 1) | last_bit) as start_bits
    from {{ ref('int_span_hours') }}
    where held_bits - last_bit != (1::bigint << 60) - 1
    group by all
),

minutes as (
    select
        *,
        trace_minute // 60 as trace_hour,
        1::bigint << (trace_minute % 60) as minute_bit
    from {{ ref('int_machine_readings') }}
),

readings as (
    select
        minutes.* exclude (gpu_util_pct),
        bit_count(stretch_starts.start_bits & (2 * minutes.minute_bit - 1)) as stretch,
        generate_subscripts(minutes.gpu_util_pct, 1) - 1 as gpu_index,
        unnest(minutes.gpu_util_pct) as util
    from minutes
    left join stretch_starts using (source, cluster, machine_id, trace_hour)
)

select
    source,
    cluster,
    machine_id,
    trace_hour,
    gpu_index,
    bit_or(minute_bit) as observed_bits,
    bit_or(if(util != 0, minute_bit, 0)) as active_bits,
    sum(util) as util_sum,
    coalesce(source_partition, 'all') as source_partition
from readings
where util is not null
group by source, cluster, machine_id, trace_hour, gpu_index, stretch, readings.source_partition
