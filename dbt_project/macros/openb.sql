{% macro openb__entities() -%}
    {{ return([
        'jobs', 'spans', 'requests', 'placements', 'machines', 'coverage', 'figures',
        'raw_job_totals'
    ]) }}
{%- endmacro %}
