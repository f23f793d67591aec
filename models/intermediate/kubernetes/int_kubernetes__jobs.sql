select
    source,
    cluster,
    job_id,
    job_key,
    namespace as account,
    arg_max(status, attempt) as status,
    arg_max(phase, attempt) as source_status,
    arg_max(gpu_model, attempt) as gpu_model,
    max(gpus) as requested_gpus,
    min(created_at) as submitted_at
from {{ ref('int_kubernetes__pods') }}
group by all
