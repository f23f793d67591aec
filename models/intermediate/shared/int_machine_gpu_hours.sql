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

-- Summing eight GPUs side by side is quicker than making a row of each reading. A larger machine takes several rows.
eights as (
    select
        minutes.*,
        bit_count(stretch_starts.start_bits & (2 * minutes.minute_bit - 1)) as stretch,
        unnest(range(0, len(minutes.gpu_util_pct), 8)) as first_index
    from minutes
    left join stretch_starts using (source, cluster, machine_id, trace_hour)
),

readings as (
    select
        {% for place in range(8) %}
            gpu_util_pct[first_index + {{ place + 1 }}] as util_{{ place }},
        {% endfor %}
        * exclude (gpu_util_pct)
    from eights
),

sums as (
    select
        source,
        cluster,
        machine_id,
        trace_hour,
        first_index + unnest(range(8)) as gpu_index,
        unnest([
            {% for place in range(8) %}
                bit_or(minute_bit * (util_{{ place }} is not null)::bigint),
            {% endfor %}
        ]) as observed_bits,
        unnest([
            {% for place in range(8) %}
                bit_or(minute_bit * (util_{{ place }} != 0)::bigint),
            {% endfor %}
        ]) as active_bits,
        unnest([
            {% for place in range(8) %}
                sum(util_{{ place }}),
            {% endfor %}
        ]) as util_sum,
        coalesce(source_partition, 'all') as source_partition
    from readings
    group by source, cluster, machine_id, trace_hour, first_index, stretch, readings.source_partition
)

select * from sums
where observed_bits != 0
