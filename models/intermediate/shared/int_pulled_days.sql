{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['hosts']}) }}

-- A day on which the server had nothing at all is not stored, so the days between the stored ones count too.
with loads as (
    select
        source,
        facts::json ->> 'cluster' as cluster,
        try_cast(facts::json ->> 'day' as date) as day
    from {{ source('audit', 'loads') }}
    where {{ is_current_source() }} and table_name = 'gpu_samples'
),

days as (
    select
        source,
        cluster,
        unnest(generate_series(min(day), max(day), interval 1 day))::date as day
    from loads
    group by source, cluster
),

held as (
    select
        source,
        cluster,
        hour_start::date as day,
        sum(held_gpu_hours) as held_gpu_hours
    from {{ this_slice('hourly_cluster_usage') }}
    group by all
),

sampled as (
    select
        source,
        cluster,
        day,
        sum(observed_gpu_minutes)::bigint as observed_gpu_minutes
    from {{ this_slice('telemetry_hosts') }}
    group by all
)

select * from days
left join held using (source, cluster, day)
left join sampled using (source, cluster, day)
