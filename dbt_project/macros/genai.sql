{% macro genai__entities() -%}
    {{ return([
        'jobs', 'spans', 'placements', 'gpu_minutes', 'pod_memory',
        'raw_job_totals', 'raw_reading_totals'
    ]) }}
{%- endmacro %}

{#- Seconds from the first sample. The timestamps look like dates, but the publisher shifted them. -#}
{% macro genai_offset_s() -%}
    timestamp_anon - 1662858720
{%- endmacro %}
