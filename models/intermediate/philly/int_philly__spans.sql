with attempts as (
    select
        source,
        cluster,
        job_id,
        job_key,
        submitted_at as job_submitted_at,
        status as job_status,
        end_times,
        generate_subscripts(start_times, 1)::integer as span_number,
        unnest(start_times) as started_at,
        unnest(end_times) as ended_at
    from {{ ref('int_philly__log') }}
),

sizes as (
    select
        job_key,
        span_number,
        sum(gpus)::double as gpus,
        count(machine_id)::integer as nodes
    from {{ ref('int_philly__placements') }}
    group by all
)

select
    attempts.* exclude (job_submitted_at, job_status, end_times),
    -- The log gives the job's outcome and submission only. A retry is taken to wait from the end of the attempt before.
    if(span_number = len(attempts.end_times), attempts.job_status, 'unknown') as status,
    if(span_number = 1, attempts.job_submitted_at, attempts.end_times[span_number - 1]) as submitted_at,
    sizes.nodes,
    coalesce(sizes.gpus, 0) as gpus
from attempts
left join sizes using (job_key, span_number)
