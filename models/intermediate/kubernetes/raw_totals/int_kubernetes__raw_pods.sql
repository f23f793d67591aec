{{ config(materialized='table') }}

select
    cluster,
    uid,
    max(namespace) as namespace,
    max(namespace) || '/' || max(pod) as owner,
    max(owner_name) filter (owner_kind = 'Job') as job,
    max(gpus) as gpus,
    bool_or(phase = 'Succeeded') as has_succeeded,
    epoch(max(created_at)) as created_s,
    epoch(max(started_at)) as start_s,
    epoch(if(
        bool_or(phase in ('Succeeded', 'Failed')), coalesce(max(completed_at), max(last_running_at)), max(last_seen_at)
    )) as end_s
from {{ source('kubernetes', 'pods') }}
group by cluster, uid
