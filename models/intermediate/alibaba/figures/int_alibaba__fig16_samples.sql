select
    pod_id,
    workload_id,
    'job_type' as group_kind,
    job_type as group_name,
    coalesce(run_hours, 0) as run_hours
from {{ ref('stg_alibaba__job_execution_summary') }}
where gpus > 0 and coalesce(run_hours, 0) >= 0 and job_type in {{ alibaba_job_types() }}
union all
select
    pod_id,
    workload_id,
    'model_type' as group_kind,
    model_type as group_name,
    coalesce(run_hours, 0) as run_hours
from {{ ref('stg_alibaba__job_execution_summary') }}
where gpus > 0 and coalesce(run_hours, 0) >= 0 and model_type in {{ alibaba_model_types() }}
