select
    'acme' as source,
    cluster,
    'A100' as gpu_model,
    fsum(gpu_num * epoch(end_time - start_time)) as gpu_seconds
from {{ source('acme', 'job_trace') }}
where gpu_num > 0 and end_time > start_time
group by cluster
