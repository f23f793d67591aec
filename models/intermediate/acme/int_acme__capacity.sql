with hours as (
    select
        source,
        cluster,
        unnest(generate_series({{ trace_hour('min(submitted_at)') }}, {{ trace_hour('max(submitted_at)') }}))
            as trace_hour
    from {{ ref('int_acme__log') }}
    group by source, cluster
)

select
    *,
    {{ hour_start('trace_hour') }} as hour_start,
    case cluster when 'Seren' then 2288 when 'Kalos' then 2416 end as capacity_gpu_hours
from hours
