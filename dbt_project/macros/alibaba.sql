{% macro alibaba__entities() -%}
    {{ return([
        'jobs', 'spans', 'pod_hours', 'pod_totals', 'capacity', 'machines', 'figures', 'coverage',
        'raw_job_totals', 'raw_reading_totals', 'raw_capacity'
    ]) }}
{%- endmacro %}

{#- The `source_partition` of a day's rows. -#}
{% macro alibaba_partition(day='day') -%}
    'day-' || ({{ day }})
{%- endmacro %}

{#- Sums of the GPU time and utilisation of pod rows. -#}
{% macro alibaba_usage_sums() -%}
    sum(gpu_hours) as gpu_hours,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours,
    sum(gpu_util_pct * gpu_hours) as util_gpu_hours,
    sum(if(gpu_util_pct is null, null, gpu_hours)) as util_weight_gpu_hours
{%- endmacro %}

{#- Sums of fractional requests miss whole numbers by their last bits, which must not decide a floor or a tie. -#}
{% macro alibaba_exact(value) -%}
    round({{ value }}, 9)
{%- endmacro %}

{#- The requests, as GPUs and cores, against which the paper measures fragmentation. -#}
{% macro alibaba_request_shapes() -%}
    (select * from (values (1, 8), (1, 12), (4, 32), (4, 48), (4, 64), (8, 64), (8, 96), (8, 128))
        as shapes (request_gpus, request_cpu_cores))
{%- endmacro %}

{#- The rest are the terms of the paper's figures. -#}

{% macro alibaba_in_week() -%}
    day between 109 and 115
{%- endmacro %}

{% macro alibaba_job_types() -%}
    ['training', 'online_inference', 'offline_inference', 'dev']
{%- endmacro %}

{% macro alibaba_model_types() -%}
    ['genai', 'rec', 'cv', 'embedding', 'dev']
{%- endmacro %}

{% macro alibaba_gpu_families() -%}
    ['A10', 'L20', 'H20', 'A100', 'H800', 'XPU-A']
{%- endmacro %}

{% macro alibaba_job_mixes() -%}
    ['online_inference', 'offline_inference', 'training', 'offline_inference,online_inference',
        'offline_inference,training', 'dev']
{%- endmacro %}

{#- H20-141GB counts as H20, but XPU-B stays XPU-B. -#}
{% macro alibaba_gpu_family() -%}
    if(split_part(gpu_model, '-', 1) in {{ alibaba_gpu_families() }},
        split_part(gpu_model, '-', 1), coalesce(gpu_model, ''))
{%- endmacro %}

{% macro alibaba_share_pct(part, whole) -%}
    coalesce(100 * {{ part }} / nullif({{ whole }}, 0), 0)
{%- endmacro %}

{#- A value's bin, from 0, among equal bins up to `top`. Division can be one off at an edge, so the edges decide. -#}
{% macro alibaba_bin(value, top, bins) -%}
    {%- set width = '(' ~ top ~ '::double / ' ~ bins ~ ')' -%}
    {%- set guess = 'floor(' ~ value ~ ' / ' ~ width ~ ')' -%}
    least({{ guess }} - ({{ value }} < {{ guess }} * {{ width }})::integer
        + ({{ value }} >= ({{ guess }} + 1) * {{ width }})::integer, {{ bins - 1 }})
{%- endmacro %}
