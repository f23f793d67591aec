{% macro helios__entities() -%}
    {{ return([
        'jobs', 'spans', 'placements', 'capacity', 'quotas', 'figures',
        'raw_job_totals', 'raw_capacity'
    ]) }}
{%- endmacro %}

{% macro helios__outcomes() -%}
    {{ return(['node_failed', 'preempted']) }}
{%- endmacro %}

{% macro helios__spans_name_owners() -%}
    {{ return(true) }}
{%- endmacro %}
