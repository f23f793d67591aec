{{ config(materialized='table') }}

with loads as (
    select facts::json as facts from {{ source('audit', 'loads') }}
    where source = 'slurm' and table_name = 'sacct'
),

noted as (
    select
        facts ->> 'cluster' as cluster,
        unnest((facts -> 'periods')::bigint[][]) as hours
    from loads
),

-- The reader notes each export's period, which runs from about its first end to its last submission. Outside it the
-- export has some long jobs only. Format version 1 noted none, so there it is worked out from the rows.
exports as (
    select
        cluster,
        hours[1] as first_hour,
        hours[2] as last_hour
    from noted
    union all
    select
        cluster,
        {{ trace_hour('least(coalesce(min(end_utc), min(submit_utc)), max(submit_utc))') }} as first_hour,
        {{ trace_hour('greatest(min(end_utc), max(submit_utc))') }} as last_hour
    from {{ source('slurm', 'sacct') }}
    where
        not is_step
        and revision in (
            select (loads.facts ->> 'revision')::integer from loads
            where not json_exists(loads.facts, '$.periods')
        )
    group by cluster, revision, file_number
)

-- Between exports the periods are widened to whole days, so that the night between two daily exports is covered.
select
    'slurm' as source,
    cluster,
    greatest(exports.first_hour // 24 * 24, min(exports.first_hour) over (partition by cluster)) as first_hour,
    least(exports.last_hour // 24 * 24 + 23, max(exports.last_hour) over (partition by cluster)) as last_hour,
    true as has_dates
from exports
