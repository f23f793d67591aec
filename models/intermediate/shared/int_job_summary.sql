{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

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
    median(gpus) filter (gpus > 0) as median_gpus,
    max(gpus) as max_gpus,
    avg(run_s) filter (gpus > 0) as mean_run_s,
    median(run_s) filter (gpus > 0) as median_run_s,
    avg(wait_s) filter (gpus > 0) as mean_wait_s,
    median(wait_s) filter (gpus > 0) as median_wait_s,
    count(censored) filter (gpus > 0) as censored_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'completed') as completed_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'cancelled') as cancelled_gpu_jobs,
    count(*) filter (gpus > 0 and status in ('failed', 'timeout', 'node_failed', 'out_of_memory')) as failed_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'preempted') as preempted_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'unfinished') as unfinished_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'unknown') as unknown_gpu_jobs,
    fsum(gpu_seconds) / 3600 as gpu_hours
from {{ this_slice('jobs') }}
group by source, cluster
