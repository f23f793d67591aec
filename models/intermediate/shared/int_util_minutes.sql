{{ config(
    materialized='incremental',
    meta={'slice_by': ['day', 'shard', 'job_group'], 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- Two shards may hold the same job's file. Their counts stay apart by job and machine, so that one can be left out.
-- Such a job's status is looked up later, because it can change after the job's readings are counted.
with counts as (
    select
        job_key,
        span_number,
        source_partition,
        machine_id,
        floor(gpu_util_pct + 1e-9) as whole_pct,
        gpu_util_pct = 0 as is_idle,
        count(*) as gpu_minutes
    from {{ ref('int_span_readings') }}
    group by all
)

select
    spans.source,
    spans.cluster,
    spans.gpus,
    counts.source_partition,
    if(counts.source_partition = 'all', jobs.status, null) as status,
    counts.whole_pct as gpu_util_pct,
    if(counts.source_partition = 'all', null, counts.job_key) as job_key,
    if(counts.source_partition = 'all', null, counts.machine_id) as machine_id,
    sum(counts.gpu_minutes)::bigint as gpu_minutes,
    sum(if(counts.is_idle, counts.gpu_minutes, 0))::bigint as idle_gpu_minutes
from counts
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
inner join {{ this_slice('jobs') }} as jobs using (job_key)
group by all
