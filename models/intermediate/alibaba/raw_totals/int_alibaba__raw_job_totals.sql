select
    'alibaba' as source,
    count(distinct pod_id) as jobs,
    count(*) as spans,
    fsum(3600 * duration_hours * gpu_request) filter (duration_hours > 0) as gpu_seconds
from {{ source('alibaba', 'job_execution_summary') }}
