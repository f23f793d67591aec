{{ config(
    materialized='incremental',
    meta={'slice_by': ['telemetry', 'jobs'], 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- Two shards may hold the same job's file. Their counts stay apart by job and machine, so that one can be left out.
-- Such a job's status is looked up later, because it can change after the job's readings are counted.
select
    readings.source,
    spans.cluster,
    spans.gpus,
    readings.source_partition,
    if(readings.source_partition = 'all', jobs.status, null) as status,
    floor(readings.gpu_util_pct + 1e-9) as gpu_util_pct,
    if(readings.source_partition = 'all', null, readings.job_key) as job_key,
    if(readings.source_partition = 'all', null, readings.machine_id) as machine_id,
    count(*) as gpu_minutes,
    count(*) filter (readings.gpu_util_pct = 0) as idle_gpu_minutes
from {{ ref('int_span_readings') }} as readings
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
inner join {{ this_slice('jobs') }} as jobs using (job_key)
group by all
