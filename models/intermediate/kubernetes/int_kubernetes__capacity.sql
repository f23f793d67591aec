-- A node counts for its share of the minutes in which the cluster was seen.
select
    'kubernetes' as source,
    cluster,
    hour_start,
    {{ trace_hour('hour_start') }} as trace_hour,
    sum(gpus * minutes) / max(minutes) as capacity_gpu_hours,
    {{ sum_if_all_known('cards * minutes') }} / max(minutes) as capacity_card_hours
from {{ ref('int_kubernetes__node_hours') }}
group by cluster, hour_start
