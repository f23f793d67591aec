with attempts as (
    select
        source,
        cluster,
        job_id,
        job_key,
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
    attempts.*,
    sizes.nodes,
    coalesce(sizes.gpus, 0) as gpus
from attempts
left join sizes using (job_key, span_number)
