{{ config(materialized='table') }}

with readings as (
    select
        md5_number(worker_name) as worker,
        avg(summed_util_pct) as summed_util_pct
    from {{ ref('stg_pai__sensor_table') }}
    group by all
),

-- Where several jobs share an id, the first one gets its instances.
instances as (
    select
        * exclude (worker_name),
        md5_number(worker_name) as worker,
        {{ job_key("'pai'", 'job_id', '1') }} as job_key
    from {{ ref('stg_pai__instance_table') }}
    where start_offset_s is not null
)

select
    'pai' as source,
    instances.job_key,
    instances.machine_id,
    instances.start_offset_s,
    instances.end_offset_s,
    instances.is_usable,
    tasks.gpus,
    tasks.gpu_model,
    readings.summed_util_pct
from instances
semi join {{ ref('int_pai__jobs') }} using (job_key)
left join {{ ref('int_pai__tasks') }} as tasks using (job_id, task_name)
left join readings using (worker)
