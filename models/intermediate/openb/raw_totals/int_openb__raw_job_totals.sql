select
    'openb' as source,
    'openb' as cluster,
    count(*) as jobs,
    count(*) filter (upper(pod_phase) = 'SUCCEEDED') as completed_jobs,
    count(scheduled_time) as spans,
    fsum((deletion_time - scheduled_time) * num_gpu * gpu_milli)
    filter (deletion_time > scheduled_time and num_gpu > 0 and gpu_milli > 0) / 1000 as gpu_seconds,
    min(creation_time) as first_submit_s,
    favg(creation_time) as mean_submit_s,
    min(scheduled_time) as first_start_s,
    favg(scheduled_time) as mean_start_s,
    max(deletion_time) filter (scheduled_time is not null) as last_end_s
from {{ source('openb', 'pod_list') }}
