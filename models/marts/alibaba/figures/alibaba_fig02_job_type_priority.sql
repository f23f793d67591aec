select
    source,
    job_type,
    sum(if(priority = 'HP', held, 0)) as hp_gpu_hours,
    sum(if(priority = 'LP', held, 0)) as lp_gpu_hours
from {{ ref('int_alibaba__fig_pod_sums') }}
where day between 109 and 184 and requests_gpu_memory and job_type != 'unknown'
group by source, job_type
