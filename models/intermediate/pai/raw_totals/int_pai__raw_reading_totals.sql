with workers as (
    select
        md5_number(worker_name) as worker,
        sum(gpu_wrk_util) = 0 as is_idle
    from {{ source('pai', 'sensor_table') }}
    where gpu_wrk_util is not null
    group by worker
)

select
    'pai' as source,
    fsum(instances.gpu_seconds) / 60 as observed_gpu_minutes,
    fsum(instances.gpu_seconds) filter (workers.is_idle) / 60 as idle_gpu_minutes
from {{ ref('int_pai__raw_instances') }} as instances
inner join workers using (worker)
