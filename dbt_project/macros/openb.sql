{% macro openb__entities() -%}
    {{ return([
        'jobs', 'spans', 'placements', 'machines', 'coverage', 'figures',
        'raw_job_totals'
    ]) }}
{%- endmacro %}
