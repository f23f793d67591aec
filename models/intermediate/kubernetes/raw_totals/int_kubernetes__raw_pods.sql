{{ config(materialized='table') }}

select
    cluster,
    uid,
    max(namespace) as namespace,
    max(namespace) || '/' || max(pod) as owner,
    max(owner_name) filter (owner_kind = 'Job') as job,
    max(gpus) as gpus,
    max(coalesce(pod, uid)) as pod_name,
    max(gpu_model) as gpu_model,
    case
        when bool_or(phase = 'Succeeded') then 'completed'
        when bool_or(phase = 'Failed') then 'failed'
        when epoch(max(max(last_seen_at)) over (partition by cluster) - max(last_seen_at)) < 60 then 'unfinished'
        else 'unknown'
    end as status,
    epoch(max(created_at)) as created_s,
    epoch(max(started_at)) as start_s,
    epoch(if(
        bool_or(phase in ('Succeeded', 'Failed')), coalesce(max(completed_at), max(last_running_at)), max(last_seen_at)
    )) as end_s
from {{ source('kubernetes', 'pods') }}
group by cluster, uid
