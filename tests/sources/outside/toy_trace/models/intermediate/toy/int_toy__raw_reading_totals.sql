select
    'toy' as source, count(util) as observed_gpu_minutes, count_if(util = 0) as idle_gpu_minutes,
    sum(util) as summed_util_pct
from {{ source('toy', 'readings') }}
inner join {{ source('toy', 'log') }} using (cluster, node)
where 60 * minute >= start_s and 60 * minute < end_s
