{{ config(materialized='table') }}

with merged as (
    select
        cluster,
        uid,
        {% for column in [
            'namespace', 'pod_name', 'machine_id', 'job_name', 'gpu_model', 'gpus', 'created_at', 'started_at',
            'completed_at', 'last_seen_at', 'last_running_at'
        ] %}
            max({{ column }}) as {{ column }},
        {% endfor %}
        arg_max(phase, list_position(['Pending', 'Unknown', 'Running', 'Failed', 'Succeeded'], phase)) as phase
    from {{ ref('stg_kubernetes__pods') }}
    group by cluster, uid
),

-- A finished pod stays listed, so its last sample says nothing of its end. An evicted one has no completion time.
pods as (
    select
        *,
        if(phase in ('Succeeded', 'Failed'), coalesce(completed_at, last_running_at), last_seen_at) as ended_at,
        case
            when phase = 'Succeeded' then 'completed'
            when phase = 'Failed' then 'failed'
            when last_seen_at > max(last_seen_at) over (partition by cluster) - interval 1 minute then 'unfinished'
            else 'unknown'
        end as status,
        coalesce('job ' || job_name, uid) as family
    from merged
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
    if(is_attempt, job_name, pod_name) as job_id,
    {{ job_key("'kubernetes'", 'cluster', 'if(is_attempt, first_uid, uid)') }} as job_key,
    if(is_attempt, place, 1)::integer as attempt,
    if(started_at is null, null, attempt) as span_number
from judged
