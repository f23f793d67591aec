{#- Philly's telemetry is Pacific time with a label; its job log is UTC. -#}
{% macro philly_utc_minute() -%}
    {{ trace_minute('time') }} + if(time_zone = 'PDT', 420, 480)
{%- endmacro %}
