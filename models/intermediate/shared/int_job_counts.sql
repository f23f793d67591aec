{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

-- DuckDB's median keeps every value in memory, which 37 million jobs overflow. A count of each value can go to disk.
{% for measure in ('gpus', 'run_s', 'wait_s') %}
    select
        source,
        source_partition,
        cluster,
        '{{ measure }}' as measure,
        {{ measure }} as amount,
        count(*) as jobs,
        {{ 'count(censored)' if measure == 'run_s' else 'null::bigint' }} as censored_jobs
    from {{ this_slice('jobs') }}
    where gpus > 0 and {{ measure }} is not null
    group by all
    union all by name
{% endfor %}
select
    source,
    source_partition,
    cluster,
    user_id,
    min(coalesce(submitted_at, started_at)) as first_at,
    max(greatest(submitted_at, started_at, ended_at)) as last_at,
    min(coalesce(submit_offset_s, start_offset_s)) as first_offset_s,
    max(greatest(submit_offset_s, start_offset_s, end_offset_s)) as last_offset_s,
    count(*) as jobs,
    count(*) filter (gpus > 0) as gpu_jobs,
    max(gpus) as max_gpus,
    count(censored) filter (gpus > 0) as censored_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'completed') as completed_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'cancelled') as cancelled_gpu_jobs,
    count(*) filter (gpus > 0 and status in ('failed', 'timeout', 'node_failed', 'out_of_memory')) as failed_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'preempted') as preempted_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'unfinished') as unfinished_gpu_jobs,
    count(*) filter (gpus > 0 and status = 'unknown') as unknown_gpu_jobs,
    fsum(gpu_seconds) as gpu_seconds
from {{ this_slice('jobs') }}
group by source, source_partition, cluster, user_id
