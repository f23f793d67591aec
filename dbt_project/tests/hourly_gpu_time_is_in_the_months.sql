{{ config(meta={
    'dagster': {'ref': {'name': 'monthly_usage'}},
    'expects': 'the held, idle and card hours that hourly_cluster_usage has for each month, no more and no fewer'
}) }}

with totals as (
    select
        source,
        cluster,
        month,
        gpu_hours as months_held,
        idle_gpu_hours as months_idle,
        shared_idle_gpu_hours as months_shared,
        card_hours as months_cards,
        card_hours is null as lacks_cards
    from {{ this_slice('monthly_usage') }}
    union all by name
    select
        source,
        cluster,
        date_trunc('month', hour_start)::date as month,
        held_gpu_hours as hours_held,
        idle_gpu_hours as hours_idle,
        shared_idle_gpu_hours as hours_shared,
        card_hours as hours_cards
    from {{ this_slice('hourly_cluster_usage') }}
    where hour_start is not null and source not in (select pods.source from {{ ref('int_pod_totals') }} as pods)
)

select
    source,
    cluster,
    month,
    fsum(months_held) as monthly_gpu_hours,
    fsum(hours_held) as hourly_gpu_hours
from totals
group by all
having
    {{ totals_differ('monthly_gpu_hours', 'hourly_gpu_hours') }}
    or {{ totals_differ('fsum(months_idle)', 'fsum(hours_idle)') }}
    or {{ totals_differ('fsum(months_shared)', 'fsum(hours_shared)') }}
    or (bool_or(lacks_cards) is not true and {{ totals_differ('fsum(months_cards)', 'fsum(hours_cards)') }})
