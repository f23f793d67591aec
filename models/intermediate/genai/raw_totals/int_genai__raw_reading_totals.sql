with readings as (
    select avg(value) as util
    from {{ source('genai', 'pod_gpu_duty_cycle') }}
    group by container_ip, floor((timestamp_anon - 1662858720) / 60)
)

select
    'genai' as source,
    count(util) as observed_gpu_minutes,
    count(*) filter (util = 0) as idle_gpu_minutes,
    fsum(util) as summed_util_pct
from readings
