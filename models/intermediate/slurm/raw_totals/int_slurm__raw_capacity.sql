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
),

nodes as (
    select
        cluster,
        taken_on,
        revision,
        regexp_replace(lower(arg_max(gres, line)), '\(.*?\)', '', 'g') as entries
    from {{ source('slurm', 'inventory') }}
    group by cluster, taken_on, revision, node
),

counts as (
    select
        * exclude (entries),
        unnest(string_split(entries, ',')) as entry
    from nodes
),

inventories as (
    select
        cluster,
        revision,
        if(rank() over (partition by cluster order by taken_on, revision) = 1, 0, epoch(taken_on) // 3600)::bigint
            as trace_hour,
        sum(if(
            split_part(entry, ':', 1) = 'gpu', coalesce(try_cast(regexp_extract(entry, ':(\d+)$', 1) as integer), 1), 0
        )) as gpus
    from counts
    group by cluster, taken_on, revision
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
union all by name
select
    'slurm' as source,
    inventories.cluster,
    trace_hour,
    arg_max(inventories.gpus, inventories.revision) as gpus,
    true as holds_until_next,
    true as needs_a_log
from inventories
anti join lines on inventories.cluster = lines.cluster and inventories.trace_hour * 3600 >= epoch(lines.date)
group by inventories.cluster, trace_hour
