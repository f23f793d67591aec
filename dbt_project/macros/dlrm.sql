{% macro dlrm__entities() -%}
    {{ return([
        'jobs', 'spans', 'placements', 'figures',
        'raw_job_totals'
    ]) }}
{%- endmacro %}
