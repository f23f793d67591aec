select
    source,
    cluster,
    job_id,
    job_key,
    {% for column in ['account', 'user_id', 'workload_id', 'status', 'gpu_model', 'gpu_sharing'] %}
        arg_max({{ column }}, attempt) as {{ column }},
    {% endfor %}
    arg_max(phase, attempt) as source_status,
    max(gpus) as requested_gpus,
    min(created_at) as submitted_at,
    not arg_min(has_start_time, started_at) as is_wait_unknown
from {{ ref('int_kubernetes__pod_gpus') }}
group by all
