{% macro dlrm__entities() -%}
    {{ return([
        'jobs', 'spans', 'requests', 'placements', 'figures',
        'raw_job_totals'
    ]) }}
{%- endmacro %}
