select
    'alibaba' as source,
    pod_id as job_id,
    {{ job_key("'alibaba'", 'pod_id') }} as job_key,
    'unknown' as status,
    schedule_delay_s as stated_wait_s,
    job_type,
    model_type as model,
    priority,
    gpu_model,
    workload_id
from {{ ref('stg_alibaba__job_execution_summary') }}
anti join {{ ref('int_alibaba__later_spans') }} using (line)
