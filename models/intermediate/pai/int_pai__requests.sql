with models as (
    select
        job_id,
        list_sort(list(distinct gpu_model)) as gpu_models
    from {{ ref('int_pai__tasks') }}
    where gpus > 0 and gpu_model is not null
    group by job_id
)

select
    jobs.source,
    jobs.cluster,
    jobs.job_id,
    jobs.job_key,
    if(jobs.job_key in (select started.job_key from {{ ref('int_pai__instances') }} as started), 1, null)
        as span_number,
    models.gpu_models
from {{ ref('int_pai__jobs') }} as jobs
left join models using (job_id)
