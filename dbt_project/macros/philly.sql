{% macro philly__entities() -%}
    {{ return([
        'jobs', 'spans', 'placements', 'capacity', 'machines', 'machine_readings', 'other_clocks', 'figures',
        'raw_job_totals', 'raw_reading_totals', 'raw_capacity'
    ]) }}
{%- endmacro %}

{#- Philly's telemetry is Pacific time with a label; its job log is UTC. -#}
{% macro philly_utc_minute() -%}
    {{ trace_minute('time') }} + if(is_pst, 480, 420)
{%- endmacro %}
