{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

-- DuckDB's median keeps every value in memory, which 37 million jobs overflow. A count of each value can go to disk.
with amounts as (
    {%- for measure in ('gpus', 'run_s', 'wait_s') %}
        select
            source,
            cluster,
            '{{ measure }}' as measure,
            {{ measure }} as amount,
            count(*) as jobs
        from {{ this_slice('jobs') }}
        where gpus > 0 and {{ measure }} is not null
        group by all
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

ranked as (
    select
        *,
        sum(jobs) over (partition by source, cluster, measure order by amount) as jobs_up_to,
        sum(jobs) over (partition by source, cluster, measure) / 2 as half
    from amounts
),

medians as (
    select
        source,
        cluster,
        avg(amount) filter (measure = 'gpus') as median_gpus,
        avg(amount) filter (measure = 'run_s') as median_run_s,
        avg(amount) filter (measure = 'wait_s') as median_wait_s
    from ranked
    where half between jobs_up_to - jobs and jobs_up_to
    group by source, cluster
),

totals as (
    select
        source,
        cluster,
        min(coalesce(submitted_at, started_at)) as first_at,
        max(greatest(submitted_at, started_at, ended_at)) as last_at,
        min(coalesce(submit_offset_s, start_offset_s)) as first_offset_s,
        max(greatest(submit_offset_s, start_offset_s, end_offset_s)) as last_offset_s,
        count(*) as jobs,
        count(*) filter (gpus > 0) as gpu_jobs,
        nullif(count(distinct user_id), 0) as users,
        avg(gpus) filter (gpus > 0) as mean_gpus,
        max(gpus) as max_gpus,
        avg(run_s) filter (gpus > 0) as mean_run_s,
        avg(wait_s) filter (gpus > 0) as mean_wait_s,
        count(censored) filter (gpus > 0) as censored_gpu_jobs,
        count(*) filter (gpus > 0 and status = 'completed') as completed_gpu_jobs,
        count(*) filter (gpus > 0 and status = 'cancelled') as cancelled_gpu_jobs,
        count(*) filter (gpus > 0 and status in ('failed', 'timeout', 'node_failed', 'out_of_memory'))
            as failed_gpu_jobs,
        count(*) filter (gpus > 0 and status = 'preempted') as preempted_gpu_jobs,
        count(*) filter (gpus > 0 and status = 'unfinished') as unfinished_gpu_jobs,
        count(*) filter (gpus > 0 and status = 'unknown') as unknown_gpu_jobs,
        fsum(gpu_seconds) / 3600 as gpu_hours
    from {{ this_slice('jobs') }}
    group by source, cluster
)

select
    totals.*,
    medians.median_gpus,
    medians.median_run_s,
    medians.median_wait_s
from totals
left join medians on totals.source = medians.source and totals.cluster is not distinct from medians.cluster
