with listed as (
    select
        position,
        start_times,
        end_times,
        unnest(detail_attempts) as attempt,
        unnest(detail_machines) as machine_id,
        unnest(detail_gpus) as gpu
    from {{ source('philly', 'cluster_job_log') }}
)

select
    position,
    attempt,
    machine_id,
    start_times[attempt] as start_time,
    end_times[attempt] as end_time,
    list(distinct gpu + 1) as places
from listed
group by all
