-- Only the hours with a repeated minute are regrouped by minute; see int_philly__machine_readings.
with
{% for name, table, measures in [
    ('cpu', 'cpu', ['cpu_util_pct']), ('memory', 'mem', ['memory_used_gib', 'memory_total_gib'])
] %}
    {{ name }}_rows as not materialized (
        select
            *,
            trace_minute // 60 as trace_hour
        from {{ ref('stg_philly__cluster_' ~ table ~ '_util') }}
    ),

    {{ name }}_hours as materialized (
        select
            machine_id,
            trace_hour,
            {% for measure in measures %}
                avg({{ measure }}) as {{ measure }},
            {% endfor %}
            count({{ measures[0] }}) as {{ name }}_minutes,
            count(*) > bit_count(bit_or(1::bigint << (trace_minute % 60))) as has_repeats
        from {{ name }}_rows
        group by all
    ),

    {{ name }}_repeated_hours as (
        select * from {{ name }}_hours
        where has_repeats
    ),

    {{ name }}_repeats as (
        select
            machine_id,
            trace_hour,
            {% for measure in measures %}
                avg({{ measure }}) as {{ measure }},
            {% endfor %}
            trace_minute
        from {{ name }}_rows
        semi join {{ name }}_repeated_hours using (machine_id, trace_hour)
        group by all
    ),

    {{ name }} as (
        select * exclude (has_repeats) from {{ name }}_hours
        where not has_repeats
        union all by name
        select
            machine_id,
            trace_hour,
            {% for measure in measures %}
                avg({{ measure }}) as {{ measure }},
            {% endfor %}
            count({{ measures[0] }}) as {{ name }}_minutes
        from {{ name }}_repeats
        group by all
    ){{ ',' if not loop.last }}
{% endfor %}

select
    'philly' as source,
    *,
    {{ hour_start('trace_hour') }} as hour_start
from cpu
full join memory using (machine_id, trace_hour)
