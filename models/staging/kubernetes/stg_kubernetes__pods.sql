select
    cluster,
    uid,
    namespace,
    coalesce(pod, uid) as pod_name,
    node as machine_id,
    if(owner_kind = 'Job', owner_name, null) as job_name,
    phase,
    gpu_model,
    gpus,
    created_at,
    started_at,
    completed_at,
    last_seen_at,
    last_running_at
from {{ source('kubernetes', 'pods') }}
