{{ config(materialized='table') }}

with pods as (
    select
        cluster,
        uid,
        max(namespace) as namespace,
        max(node) as node,
        max(namespace) || '/' || max(coalesce(pod, uid)) as owner,
        max(owner_name) filter (owner_kind = 'Job') as job,
        bool_or(owner_kind = 'DaemonSet') is true as is_daemon,
        max(gpus) as requested,
        coalesce(max(len(mig_profiles)), 0) > 0 as requests_slices,
        bool_or(is_time_sliced or gpu_cores_pct is not null) is true as requests_a_share,
        max(coalesce(pod, uid)) as pod_name,
        max(gpu_model) as gpu_model,
        last(labels order by last_seen_at nulls first) filter (labels is not null) as labels,
        case
            when bool_or(phase = 'Succeeded') then 'completed'
            when bool_or(phase = 'Failed') then 'failed'
            when epoch(max(max(last_seen_at)) over (partition by cluster) - max(last_seen_at)) < 60 then 'unfinished'
            else 'unknown'
        end as status,
        epoch(max(created_at)) as created_s,
        count(started_at) > 0 as has_start_time,
        epoch(coalesce(max(started_at), min(first_running_at))) as start_s,
        epoch(max(completed_at)) as completed_s,
        epoch(max(last_running_at)) as running_s,
        epoch(max(last_pending_at)) as pending_s,
        epoch(max(last_seen_at) filter (coalesce(phase, '') not in ('Succeeded', 'Failed'))) as unfinished_s,
        epoch(max(last_seen_at)) as seen_s
    from {{ source('kubernetes', 'pods') }}
    group by cluster, uid
)

select
    pods.* exclude (labels, completed_s, running_s, pending_s, unfinished_s, seen_s),
    coalesce(json_extract_string(labels, chosen.account_label), namespace) as account,
    json_extract_string(labels, chosen.user_label) as user_id,
    case
        when status not in ('completed', 'failed') then seen_s
        when completed_s + 120 >= coalesce(running_s, 0) then completed_s
        else greatest(running_s, pending_s, unfinished_s)
    end as end_s
from pods
left join {{ source('kubernetes', 'owner_labels') }} as chosen using (cluster)
