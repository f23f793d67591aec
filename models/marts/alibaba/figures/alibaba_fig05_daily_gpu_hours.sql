select
    source,
    gpu_model,
    day,
    sum(if(priority = 'HP', held, 0)) as hp_gpu_hours,
    sum(if(priority = 'LP', held, 0)) as lp_gpu_hours,
    sum(held) as gpu_hours
from {{ ref('int_alibaba__fig_pod_sums') }}
where requests_gpu_memory and gpu_model in ('A10', 'A100', 'H20', 'L20', 'XPU-A')
group by source, gpu_model, day
