with days as (
    select
        table_name,
        (facts::json ->> 'day')::integer as day,
        json_array_length(facts::json, 'hours')::bigint as hours,
        day - row_number() over (partition by table_name order by day) as run
    from {{ source('audit', 'loads') }}
    where source = 'alibaba' and table_name in ('pod_hourly', 'server_hourly', 'network_hourly')
),

runs as (
    select
        table_name,
        run,
        if(count(*) = 1, min(day)::varchar, min(day) || '-' || max(day)) as days,
        sum(hours) as hours,
        string_agg(day || ' (' || hours || ' of 24 hours)', ', ' order by day) filter (hours < 24) as partial_days
    from days
    group by table_name, run
),

published (table_name, hours) as (
    values ('pod_hourly', 4440), ('server_hourly', 4440), ('network_hourly', 168)
)

select
    'alibaba' as source,
    published.table_name,
    'hours' as unit,
    coalesce(sum(runs.hours), 0)::bigint as loaded,
    published.hours::bigint as published,
    'Days ' || string_agg(runs.days, ', ' order by runs.run)
    || coalesce('; incomplete: ' || string_agg(runs.partial_days, ', ' order by runs.run), '') as detail
from published
left join runs using (table_name)
group by published.table_name, published.hours
