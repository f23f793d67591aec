{{ config(materialized='ephemeral', meta={'only_with': ['machine_readings', 'gpu_minutes']}) }}

-- Each observed hour once. Shards are built apart, so two may both hold a job's hour: the fuller one counts.
-- Days cannot overlap. They are all read, since the jobs being built may have readings on any of them.
with days as (
    select
        source,
        source_partition
    from {{ source('meta', 'source_slices') }}
    where kind = 'day'
),

in_shards as not materialized (
    select * from {{ this_slice('int_telemetry_hours') }}
    anti join days using (source, source_partition)
    where source_partition != 'all'
),

split_jobs as materialized (
    select job_key from in_shards
    group by job_key
    having min(source_partition) != max(source_partition)
)

select * from {{ ref('int_telemetry_hours') }}
where {{ is_current_source() }} and source_partition = 'all'
union all
select * from {{ ref('int_telemetry_hours') }}
semi join days using (source, source_partition)
semi join {{ this_slice('job_spans') }} as spans using (job_key)
where {{ is_current_source() }} and source_partition != 'all'
union all
select * from in_shards
anti join split_jobs using (job_key)
union all
select * from in_shards
semi join split_jobs using (job_key)
qualify row_number() over (
    partition by job_key, span_number, machine_id, trace_hour
    order by observed_gpu_minutes desc, source_partition asc
) = 1
