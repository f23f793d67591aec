select
    'acme' as source,
    cluster,
    count(*) as jobs,
    count(*) filter (upper(state) = 'COMPLETED') as completed_jobs,
    count(*) as spans,
    fsum(gpu_num * epoch(end_time - start_time)) filter (gpu_num > 0 and end_time > start_time) as gpu_seconds,
    epoch(min(submit_time)) as first_submit_s,
    favg(epoch(submit_time)) as mean_submit_s,
    epoch(min(start_time)) as first_start_s,
    favg(epoch(start_time)) as mean_start_s,
    epoch(max(end_time)) as last_end_s
from {{ source('acme', 'job_trace') }}
group by cluster
