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
        * exclude (gpu_util_pct),
        {% for place in range(8) %}
            gpu_util_pct[first_index + {{ place + 1 }}] as util_{{ place }}{{ ',' if not loop.last }}
        {% endfor %}
    from eights
),

sums as (
    select
        source,
        cluster,
        machine_id,
        trace_hour,
        first_index + unnest(range(8)) as gpu_index,
        {% for column, sum in [
            ('observed_bits', 'bit_or(minute_bit * (util_N is not null)::bigint)'),
            ('active_bits', 'bit_or(minute_bit * (util_N != 0)::bigint)'),
            ('util_sum', 'sum(util_N)')
        ] %}
            unnest([
                {% for place in range(8) %}{{ sum | replace('N', place | string) }},{% endfor %}
            ]) as {{ column }},
        {% endfor %}
        coalesce(source_partition, 'all') as source_partition
    from readings
    group by source, cluster, machine_id, trace_hour, first_index, stretch, readings.source_partition
)

select * from sums
where observed_bits != 0
