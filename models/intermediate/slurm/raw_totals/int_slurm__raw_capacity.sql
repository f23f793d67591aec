with versions as (
    select
        (facts::json ->> 'revision')::integer as revision,
        facts::json ->> 'cluster' as cluster,
        facts::json ->> 'path' as path
    from {{ source('audit', 'loads') }}
    where source = 'slurm' and table_name = 'capacity'
    qualify revision = max(revision) over (partition by cluster, path)
),

lines as (
    select * from {{ source('slurm', 'capacity') }}
    semi join versions using (cluster, revision)
),

-- On each date, the newest file whose dates lie around it decides.
dates as (
    select
        cluster,
        revision,
        unnest(generate_series(min(date), max(date), interval 1 day))::date as date
    from lines
    group by cluster, revision
),

deciding as (
    select
        cluster,
        date,
        max(revision) as revision
    from dates
    group by cluster, date
)

select
    'slurm' as source,
    cluster,
    unnest(range(epoch(date)::bigint // 3600, epoch(date)::bigint // 3600 + 24)) as trace_hour,
    arg_max_null(gpus, line) as gpus,
    true as holds_until_next
from lines
semi join deciding using (cluster, date, revision)
group by cluster, date
