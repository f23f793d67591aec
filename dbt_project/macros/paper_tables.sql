{#- A source's rows of Tables 3 and 5 in the Helios paper, in the shape of the entity `figures`.
    `replay` has the rows (cluster, policy, mean completion, mean wait, queued jobs), and `sleep` has
    (cluster, nodes asleep, wake-ups a day, busy before, busy after). -#}
{% macro paper_tables(source_name, replay, sleep) -%}
    select
        '{{ source_name }}' as source,
        {{ study_figure('cluster', 'study', 'measure') }} as figure,
        published,
        {#- The paper cuts seconds off. The order of arrivals within one second moves FIFO's figures. #}
        case study when 'sleep' then 0.05 when 'fifo' then 0.02 * published else 0.999 end as tolerance,
        true as needs_study,
        'Hu et al., SC 2021, Table ' || if(study = 'sleep', 5, 3) as citation
    from (
        {%- for cluster, policy, completion, wait, queued in replay %}
            select
                '{{ cluster }}' as cluster,
                '{{ policy }}' as study,
                unnest(['mean_completion_s', 'mean_wait_s', 'queued_jobs']) as measure,
                unnest([{{ completion }}, {{ wait }}, {{ queued or 'null' }}]::double[]) as published
            union all
        {%- endfor %}
        {%- for row in sleep %}
            select
                '{{ row[0] }}',
                'sleep',
                unnest(['mean_asleep_nodes', 'wakeups_per_day', 'busy_before_pct', 'busy_after_pct']),
                unnest([{{ row[1:] | join(', ') }}]::double[])
            {% if not loop.last %}union all{% endif %}
        {%- endfor %}
    )
    where published is not null
{%- endmacro %}

{% macro study_figure(cluster, study, measure) -%}
    concat_ws(' ', {{ cluster }} || ':', {{ study }}, {{ measure }})
{%- endmacro %}
