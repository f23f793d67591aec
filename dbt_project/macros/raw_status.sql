{#- The status of a Slurm state in lower case, for the raw totals. The models use `slurm_status`, which this checks. -#}
{% macro raw_slurm_status(word) -%}
    case
        when {{ word }} in ('completed', 'cancelled', 'failed', 'timeout', 'preempted', 'out_of_memory') then {{ word }}
        when {{ word }} in ('pending', 'running', 'suspended', 'requeued', 'resizing') then 'unfinished'
        when {{ word }} in ('node_fail', 'boot_fail') then 'node_failed'
        else if({{ word }} = 'deadline', 'timeout', 'unknown')
    end
{%- endmacro %}
