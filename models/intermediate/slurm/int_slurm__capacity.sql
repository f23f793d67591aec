with loads as (
    select
        facts::json ->> 'cluster' as cluster,
        (facts::json ->> 'revision')::integer as revision,
        facts::json ->> 'path' as path
    from {{ source('audit', 'loads') }}
    where source = 'slurm' and table_name = 'capacity'
),

-- Only the newest version of a file counts, so a line that was deleted from it is out of force.
newest as (
    select max(revision) as revision from loads
    group by cluster, path
),

lines as (
    select * from {{ ref('stg_slurm__capacity') }}
    where revision in (select newest.revision from newest)
),

files as (
    select
        cluster,
        revision,
        min(day) as first_day,
        max(day) as last_day
    from lines
    group by all
),

-- A newer file has the last word on the dates from its first to its last.
changes as (
    select
        lines.cluster,
        lines.day,
        arg_max_null(lines.gpus, lines.line) as gpus
    from lines
    anti join files
        on
            lines.cluster = files.cluster
            and lines.revision < files.revision
            and lines.day between files.first_day and files.last_day
    group by all
),

-- Capacity outside the exports' periods would understate the load.
days as (
    select
        cluster,
        date '1970-01-01' + unnest(generate_series(first_hour // 24, last_hour // 24))::integer as day
    from {{ ref('int_slurm__periods') }}
    union distinct
    select
        cluster,
        day
    from changes
),

sized as (
    select
        days.*,
        changes.gpus
    from days
    asof inner join changes on days.cluster = changes.cluster and days.day >= changes.day
),

covered as (
    select distinct
        cluster,
        unnest(generate_series(first_hour, last_hour)) as trace_hour
    from {{ ref('int_slurm__periods') }}
),

-- From its first date on, a capacity file overrides the inventory.
not_in_a_file as (
    select
        *,
        {{ hour_start('trace_hour') }} as hour_start
    from covered
    anti join changes on covered.cluster = changes.cluster and {{ hour_start('trace_hour') }} >= changes.day
),

inventories as (
    select
        cluster,
        first_day,
        sum(gpus) as gpus,
        sum(cards) as cards
    from {{ ref('int_slurm__inventory') }}
    group by all
)

select
    'slurm' as source,
    sized.cluster,
    sized.day + to_hours(hours.range) as hour_start,
    {{ trace_hour('hour_start') }} as trace_hour,
    sized.gpus as capacity_gpu_hours
from sized
cross join range(24) as hours
where sized.gpus is not null
union all by name
select
    'slurm' as source,
    hours.*,
    inventories.gpus as capacity_gpu_hours,
    inventories.cards as capacity_card_hours
from not_in_a_file as hours
asof inner join inventories on hours.cluster = inventories.cluster and hours.hour_start >= inventories.first_day
