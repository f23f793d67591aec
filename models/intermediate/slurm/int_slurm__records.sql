{{ config(materialized='table') }}

with copies as (
    select
        *,
        -- Finished beats running beats pending, and then the longer run wins.
        row(
            case when state_name = 'PENDING' then 0 when state_name in ('RUNNING', 'SUSPENDED') then 1 else 2 end,
            coalesce(elapsed_s, 0), revision, line, file_number
        ) as progress
    from {{ ref('stg_slurm__sacct') }}
    -- The same printed record is not two because one export was given the wrong zone.
    qualify row_number() over (partition by cluster, job_id, printed_submit order by progress desc) = 1
),

records as (
    select * exclude (progress, printed_submit)
    from copies
    qualify row_number() over (partition by cluster, job_id, submitted_at order by progress desc) = 1
),

linked as (
    select
        *,
        lag(state_name, 1, '') over same_id as previous_state,
        lag(coalesce(user_id, '')) over same_id as previous_user,
        previous_state in ('REQUEUED', 'PREEMPTED', 'NODE_FAIL') and previous_user = coalesce(user_id, '') as is_restart
    from records
    window same_id as (partition by cluster, job_id order by submitted_at)
),

grouped as (
    select
        * exclude (previous_state, previous_user),
        max(if(is_restart, null, submitted_at)) over (partition by cluster, job_id order by submitted_at)
            as first_submitted_at
    from linked
)

select
    'slurm' as source,
    *,
    {{ job_key("'slurm'", 'cluster', 'job_id', 'epoch_us(first_submitted_at)') }} as job_key,
    if(started_at is null, null, count(started_at) over same_job)::integer as span_number,
    lead(submitted_at) over same_job is null as is_last_record
from grouped
window same_job as (partition by cluster, job_id, first_submitted_at order by submitted_at)
