{% macro acme__entities() -%}
    {{ return([
        'jobs', 'spans', 'placements', 'capacity', 'figures',
        'raw_job_totals', 'raw_capacity', 'raw_model_totals'
    ]) }}
{%- endmacro %}
