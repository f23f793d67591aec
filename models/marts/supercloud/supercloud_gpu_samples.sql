{{ config(materialized='incremental', meta={'slice_by': 'shard'}) }}

with jobs as (
    select
        job_id,
        arg_min(job_key, submitted_at) as job_key
    from {{ ref('int_supercloud__log') }}
    group by job_id
)

select
    'supercloud' as source,
    jobs.job_key,
    labels.model,
    labels.model_family,
    samples.*
from {{ ref('stg_supercloud__gpu_samples') }} as samples
left join jobs using (job_id)
left join {{ ref('int_supercloud__labels') }} as labels using (job_id)
