{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

with amounts as (
    select
        source,
        cluster,
        measure,
        amount,
        sum(jobs)::bigint as jobs
    from {{ this_slice('int_job_counts') }}
    where measure is not null
    group by all
),

ranked as (
    select
        *,
        sum(jobs) over (partition by source, cluster, measure order by amount) as jobs_up_to,
        sum(jobs) over (partition by source, cluster, measure) / 2 as half
    from amounts
),

averages as (
    select
        {% for measure in ('gpus', 'run_s', 'wait_s') %}
            fsum(amount * jobs) filter (measure = '{{ measure }}') / sum(jobs) filter (measure = '{{ measure }}')
                as mean_{{ measure }},
            avg(amount) filter (measure = '{{ measure }}' and half between jobs_up_to - jobs and jobs_up_to)
                as median_{{ measure }},
        {% endfor %}
        source,
        cluster
    from ranked
    group by source, cluster
),

totals as (
    select
        source,
        cluster,
        min(first_at) as first_at,
        max(last_at) as last_at,
        min(first_offset_s) as first_offset_s,
        max(last_offset_s) as last_offset_s,
        sum(jobs)::bigint as jobs,
        sum(gpu_jobs)::bigint as gpu_jobs,
        nullif(count(distinct user_id), 0) as users,
        max(max_gpus) as max_gpus,
        {% for outcome in ('censored', 'completed', 'cancelled', 'failed', 'preempted', 'unfinished', 'unknown') %}
            sum({{ outcome }}_gpu_jobs)::bigint as {{ outcome }}_gpu_jobs,
        {% endfor %}
        fsum(gpu_seconds) / 3600 as gpu_hours
    from {{ this_slice('int_job_counts') }}
    where measure is null
    group by source, cluster
)

select
    totals.*,
    averages.* exclude (source, cluster)
from totals
left join averages on totals.source = averages.source and totals.cluster is not distinct from averages.cluster
