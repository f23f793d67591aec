select
    'kubernetes' as source,
    cluster,
    machine_id,
    round(max(gpus))::integer as gpus
from {{ ref('stg_kubernetes__nodes') }}
group by cluster, machine_id
having max(gpus) > 0
