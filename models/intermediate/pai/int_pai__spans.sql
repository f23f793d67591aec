with runs as (
    select
        job_key,
        min(start_offset_s) as start_offset_s,
        max(end_offset_s) filter (is_usable) as end_offset_s,
        fsum(gpus * (end_offset_s - start_offset_s)) filter (is_usable) as stated_gpu_seconds
    from {{ ref('int_pai__instances') }}
    group by job_key
),

sizes as (
    select
        job_id,
        sum(instances * gpus) as gpus
    from {{ ref('int_pai__tasks') }}
    group by job_id
)

select
    jobs.source,
    jobs.cluster,
    jobs.job_id,
    runs.*,
    1 as span_number,
    sizes.gpus,
    jobs.status,
    runs.start_offset_s - jobs.submit_offset_s as stated_wait_s
from runs
inner join {{ ref('int_pai__jobs') }} as jobs using (job_key)
left join sizes using (job_id)
