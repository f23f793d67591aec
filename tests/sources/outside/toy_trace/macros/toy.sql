{% macro toy__entities() -%}
    {{ return(['jobs', 'spans', 'placements', 'machine_readings']) }}
{%- endmacro %}
