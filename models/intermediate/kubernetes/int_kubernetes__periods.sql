-- A pod that lives between two scrapes is never seen, so an hour is covered only if few of its scrapes are missing.
-- A day that an earlier release pulled has no scrape period, so the fullest hour shows how many minutes to expect.
with hours as (
    select
        cluster,
        hour_start,
        max(minutes) as minutes,
        3600 / greatest(max(scrape_period_s), 60) as scraped_minutes,
        max(scrape_period_s) is not null as has_period,
        max(max(minutes)) over (partition by cluster) as most_minutes
    from {{ ref('stg_kubernetes__nodes') }}
    group by cluster, hour_start
)

select
    'kubernetes' as source,
    cluster,
    {{ trace_hour('hour_start') }} as first_hour,
    {{ trace_hour('hour_start') }} as last_hour,
    true as has_dates
from hours
where minutes >= 0.96 * if(has_period, scraped_minutes, most_minutes)
