{% macro pai__entities() -%}
    {{ return([
        'jobs', 'spans', 'requests', 'placements', 'span_totals', 'machines', 'capacity', 'figures',
        'raw_job_totals', 'raw_reading_totals', 'raw_capacity'
    ]) }}
{%- endmacro %}
