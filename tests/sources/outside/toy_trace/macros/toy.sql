{% macro toy__entities() -%}
    {{ return(['jobs', 'spans', 'placements', 'machine_readings', 'raw_job_totals', 'raw_reading_totals']) }}
{%- endmacro %}
