{{ config(meta={
    'dagster': {'ref': {'name': 'monthly_usage'}},
    'expects': 'the GPU-hours of int_monthly_usage under the same account, user, partition and GPU model'
}) }}

with totals as (
    {% for table, sign in [('monthly_usage', 1), ('int_monthly_usage', -1)] %}
        select
            source,
            cluster,
            month,
            account,
            user_id,
            virtual_cluster,
            gpu_model,
            {{ sign }} * gpu_hours as held,
            {{ sign }} * idle_gpu_hours as idle
        from {{ this_slice(table) }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select
    * exclude (held, idle),
    fsum(held) as extra_gpu_hours
from totals
group by all
having {{ totals_differ('extra_gpu_hours', 0) }} or {{ totals_differ('fsum(idle)', 0) }}
