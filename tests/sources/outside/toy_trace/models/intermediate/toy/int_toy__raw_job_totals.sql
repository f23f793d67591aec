select
    'toy' as source, cluster, count(*) as jobs, count(*) as completed_jobs, count(*) as spans,
    sum(end_s - start_s) as gpu_seconds, min(submit_s) as first_submit_s, avg(submit_s) as mean_submit_s,
    min(start_s) as first_start_s, avg(start_s) as mean_start_s, max(end_s) as last_end_s
from {{ source('toy', 'log') }}
group by cluster
