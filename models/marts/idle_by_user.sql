{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

with users as (
    select
        source,
        user_id,
        sum(observed_gpu_hours) as observed_gpu_hours,
        sum(idle_gpu_hours) as idle_gpu_hours,
        sum(shared_idle_gpu_hours) as shared_idle_gpu_hours,
        coalesce(sum(idle_gpu_hours), 0) + coalesce(sum(shared_idle_gpu_hours), 0) as all_idle_gpu_hours
    from {{ this_slice('idle_by_workload') }}
    group by source, user_id
),

held as (
    select
        source,
        user_id,
        sum(gpu_seconds) / 3600 as gpu_hours
    from {{ this_slice('int_job_counts') }}
    where measure is null and user_id is not null
    group by source, user_id
)

select
    source,
    user_id,
    users.observed_gpu_hours,
    users.idle_gpu_hours,
    users.all_idle_gpu_hours / nullif(sum(users.all_idle_gpu_hours) over (partition by source), 0)
        as source_idle_fraction,
    users.shared_idle_gpu_hours,
    users.observed_gpu_hours / nullif(held.gpu_hours, 0) as coverage_fraction
from users
left join held using (source, user_id)
