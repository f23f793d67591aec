{% macro helios__entities() -%}
    {{ return(['jobs', 'spans', 'placements', 'capacity', 'figures']) }}
{%- endmacro %}
