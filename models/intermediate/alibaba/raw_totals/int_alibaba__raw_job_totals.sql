-- A job is what its pod's first row says. Hashes keep 40 million ids out of memory.
with repeated as (
    select
        hash(pod_id) as pod_hash,
        min(line) as first_line,
        max(gpu_request) as most_gpus
    from {{ source('alibaba', 'job_execution_summary') }}
    group by all
    having count(*) > 1
),

spans as (
    select
        pod_id as job_id,
        line = coalesce(first_line, line) as is_first,
        if(schedule_delay_sec >= 0, schedule_delay_sec, null) as wait_s,
        gpu_request as gpus,
        if(duration_hours > 0, 3600 * duration_hours, null) as run_s,
        gpus * run_s as gpu_seconds,
        if(is_first, 'unknown', null) as job_status,
        if(is_first, wait_s, null) as job_wait_s,
        if(is_first, coalesce(most_gpus, gpus), null) as job_gpus,
        if(is_first, gpu_spec_public, null) as gpu_model,
        if(is_first, priority_class, null) as priority,
        if(is_first, job_type_public, null) as job_type
    from {{ source('alibaba', 'job_execution_summary') }}
    left join repeated on hash(pod_id) = pod_hash
)

select
    'alibaba' as source,
    count(*) filter (is_first) as jobs,
    count(*) as spans,
    fsum(gpu_seconds) as gpu_seconds,
    {{ checksums(
        ['gpu_model', 'priority', 'job_type', 'run_s', 'gpu_seconds'],
        status='job_status', wait_s='job_wait_s', gpus='job_gpus'
    ) }} as job_checksums,
    {{ checksums(['wait_s', 'gpus', 'gpu_seconds']) }} as span_checksums
from spans
