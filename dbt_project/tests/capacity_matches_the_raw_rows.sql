{{ config(meta={
    'dagster': {'ref': {'name': 'hourly_cluster_usage'}}, 'only_with': ['raw_capacity'],
    'expects': 'the capacity that the source finds in its raw rows, in every hour'
}) }}

with raw_rows as materialized (
    select * replace (coalesce(cluster, '') as cluster) from {{ ref('int_raw_capacity') }}
),

marts as (
    select
        source,
        coalesce(cluster, '') as cluster,
        trace_hour,
        capacity_gpu_hours,
        is_covered
    from {{ this_slice('hourly_cluster_usage') }}
    semi join raw_rows using (source)
),

hours as (
    select
        source,
        cluster,
        trace_hour,
        marts.capacity_gpu_hours,
        marts.is_covered
    from marts
    full join raw_rows using (source, cluster, trace_hour)
),

compared as (
    select
        hours.source,
        hours.cluster,
        hours.trace_hour,
        case
            when raw_rows.trace_hour = hours.trace_hour and raw_rows.needs_a_log is not true then raw_rows.gpus
            -- A size that is carried forward need only be in the hours that a log covers.
            when raw_rows.holds_until_next and (hours.is_covered or hours.capacity_gpu_hours is not null)
                then raw_rows.gpus
        end as in_raw_rows,
        hours.capacity_gpu_hours as in_marts
    from hours
    asof left join raw_rows
        on
            hours.source = raw_rows.source
            and hours.cluster = raw_rows.cluster
            and hours.trace_hour >= raw_rows.trace_hour
)

select * from compared
where {{ totals_differ('in_raw_rows', 'in_marts') }}
order by source, cluster, trace_hour
