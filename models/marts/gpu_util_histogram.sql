{{ config(
    materialized='incremental', meta={'slice_by': 'source', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

with counted_files as (
    select distinct
        hours.source_partition,
        hours.job_key,
        hours.machine_id,
        jobs.status
    from {{ ref('int_observed_hours') }} as hours
    inner join {{ this_slice('jobs') }} as jobs on hours.job_key = jobs.job_key
    where hours.source_partition != 'all'
)

select
    counts.source,
    counts.cluster,
    coalesce(counts.status, counted_files.status) as status,
    counts.gpus,
    try_cast(counts.gpu_util_pct as integer) as gpu_util_pct,
    sum(counts.gpu_minutes)::bigint as gpu_minutes,
    sum(counts.idle_gpu_minutes)::bigint as idle_gpu_minutes
from {{ this_slice('int_util_minutes') }} as counts
left join counted_files
    on
        counts.source_partition = counted_files.source_partition
        and counts.job_key = counted_files.job_key
        and counts.machine_id is not distinct from counted_files.machine_id
where counts.source_partition = 'all' or counted_files.job_key is not null
group by all
