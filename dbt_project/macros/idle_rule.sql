{#- The idle rule, worked through in int_telemetry_hours.sql. `matches` names a relation in which readings of one
    GPU (`gpu_index`, `observed_bits`, `active_bits`, `util_sum`) stand beside the row of int_span_hours that held it,
    with `gpus`, the number of GPUs held on that machine. The result has a row for each span, machine and hour.
    `power_w` is the power of a row that is a single reading. -#}
{% macro count_idle_minutes(matches, power_w='null::double') -%}
    select
        source,
        job_key,
        span_number,
        machine_id,
        trace_hour,
        gpus,
        bit_or(observed) as observed_minute_bits,
        if(count(*) = gpus, bit_and(zeros), 0) as idle_minute_bits,
        bit_or((observed != zeros)::bigint << (gpu_index % 62)) as active_gpu_bits,
        sum(bit_count(observed))::bigint as observed_gpu_minutes,
        sum(bit_count(zeros))::bigint as idle_gpu_minutes,
        sum(util_total) as util_sum,
        sum(bit_count(observed) - last_shortfall * bit_count(observed & last_bit)) / 60 as observed_gpu_hours,
        sum(bit_count(zeros) - last_shortfall * bit_count(zeros & last_bit)) / 60 as idle_gpu_hours,
        sum(weighted_util_total) / 60 as util_gpu_hours,
        sum(watt_minutes) / 60000 as gpu_kwh,
        sum(idle_watt_minutes) / 60000 as idle_gpu_kwh,
        source_partition
    from (
        select
            source,
            source_partition,
            job_key,
            span_number,
            machine_id,
            trace_hour,
            gpu_index,
            gpus,
            last_bit,
            last_shortfall,
            bit_or(observed_bits & held_bits) as observed,
            observed & ~bit_or(active_bits) as zeros,
            sum(util_sum) as util_total,
            sum({{ power_w }}) as watt_minutes,
            sum({{ power_w }} * (active_bits = 0)::integer) as idle_watt_minutes,
            sum(util_sum * if(observed_bits & last_bit != 0, 1 - last_shortfall, 1)) as weighted_util_total
        from {{ matches }}
        where observed_bits & held_bits != 0
        group by
            source, source_partition, job_key, span_number, machine_id, trace_hour, gpu_index, gpus, last_bit,
            last_shortfall
    )
    group by source, source_partition, job_key, span_number, machine_id, trace_hour, gpus
{%- endmacro %}

{#- Joins two relations on job, machine and hour. A job with no known machine is a machine of its own. -#}
{% macro same_hour_on_machine(left, right) -%}
    {{ left }}.job_key = {{ right }}.job_key
    and {{ left }}.machine_id is not distinct from {{ right }}.machine_id
    and {{ left }}.trace_hour = {{ right }}.trace_hour
{%- endmacro %}
