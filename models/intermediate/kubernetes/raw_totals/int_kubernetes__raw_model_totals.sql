select
    'kubernetes' as source,
    cluster,
    gpu_model,
    fsum(gpus * (end_s - start_s)) as gpu_seconds
from {{ ref('int_kubernetes__raw_held') }}
where end_s > start_s
group by cluster, gpu_model
