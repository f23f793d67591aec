{{ config(materialized='table') }}

select
    'acme' as source,
    *,
    {{ job_key(
        "'acme'", 'cluster', 'job_id', 'row_number() over (partition by cluster, job_id order by submitted_at, line)'
    ) }} as job_key,
    {{ slurm_status('source_status') }} as status,
    'A100' as gpu_model
from {{ ref('stg_acme__job_trace') }}
