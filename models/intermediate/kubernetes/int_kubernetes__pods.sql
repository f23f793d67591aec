{{ config(materialized='table') }}

with merged as (
    select
        cluster,
        uid,
        {% for column in [
            'namespace', 'pod_name', 'machine_id', 'job_name', 'owner_kind', 'owner_name', 'top_owner', 'gpu_model',
            'mig_profiles', 'is_time_sliced', 'gpu_cores_pct', 'created_at', 'completed_at', 'last_seen_at',
            'last_running_at', 'last_unfinished_at'
        ] %}
            max({{ column }}) as {{ column }},
        {% endfor %}
        max(gpus) as requested_gpus,
        max(started_at) as start_time,
        min(first_running_at) as first_running_at,
        min(min(first_seen_at)) over (partition by cluster) as data_start,
        arg_max(labels, coalesce(last_seen_at, timestamp '1970-01-01'))::json as labels,
        arg_max(phase, list_position(['Pending', 'Unknown', 'Running', 'Failed', 'Succeeded'], phase)) as phase
    from {{ ref('stg_kubernetes__pods') }}
    group by cluster, uid
),

pods as (
    select
        * exclude (start_time, first_running_at, data_start, labels, top_owner, owner_name, account_label, user_label),
        start_time is not null as has_start_time,
        coalesce(start_time, first_running_at) as started_at,
        start_time is null and first_running_at < data_start + interval 1 minute as is_cut_at_start,
        -- A finished pod stays listed, so its last sample says nothing of its end. The completion time is that of any
        -- container, which may have crashed long before the pod was evicted.
        case
            when phase is null or phase not in ('Succeeded', 'Failed') then last_seen_at
            when completed_at is null or last_running_at > completed_at + interval 2 minute then last_unfinished_at
            else completed_at
        end as ended_at,
        case
            when phase = 'Succeeded' then 'completed'
            when phase = 'Failed' then 'failed'
            when last_seen_at > max(last_seen_at) over (partition by cluster) - interval 1 minute then 'unfinished'
            else 'unknown'
        end as status,
        coalesce(labels ->> account_label, namespace) as account,
        labels ->> user_label as user_id,
        coalesce(
            if((labels ->> account_label) is null, account_label, null),
            if((labels ->> user_label) is null, user_label, null)
        ) as missing_label,
        -- A Deployment names its ReplicaSets after itself, with a hash that has no vowels.
        namespace || '/' || case
            when top_owner is not null then top_owner
            when owner_kind = 'ReplicaSet' and regexp_matches(owner_name, '.-[b-df-hj-np-tv-xz24-9]{5,10}$')
                then 'Deployment/' || regexp_replace(owner_name, '-[^-]+$', '')
            when owner_kind not in ('<none>', 'Node') then owner_kind || '/' || owner_name
            else 'Pod/' || pod_name
        end as workload_id,
        coalesce('job ' || job_name, uid) as family
    from merged
    left join {{ ref('stg_kubernetes__owner_labels') }} using (cluster)
),

ordered as (
    select
        *,
        row_number() over in_order as place,
        first_value(uid) over in_order as first_uid,
        coalesce(started_at, created_at) < max(ended_at) over (
            partition by cluster, namespace, family
            order by started_at, created_at, uid rows between unbounded preceding and 1 preceding
        ) as is_parallel
    from pods
    window in_order as (partition by cluster, namespace, family order by started_at, created_at, uid)
),

-- A Job's pods are its attempts until the day on which two first run at once. Earlier days are not built again.
judged as (
    select
        *,
        job_name is not null and bool_or(is_parallel) over (
            partition by cluster, namespace, family order by started_at::date
        ) is not true as is_attempt
    from ordered
)

select
    'kubernetes' as source,
    * exclude (family, first_uid, place, is_parallel, is_attempt, job_name),
    namespace || '/' || pod_name as owner,
    if(is_attempt, job_name, pod_name) as job_id,
    {{ job_key("'kubernetes'", 'cluster', 'if(is_attempt, first_uid, uid)') }} as job_key,
    if(is_attempt, place, 1)::integer as attempt,
    if(started_at is null, null, attempt) as span_number
from judged
