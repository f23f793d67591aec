-- Where several shards have a file of one job and node, the models choose among them hour by hour.
with nodes as (
    select
        *,
        count(*) over (partition by line, node) > 1 as is_repeated
    from {{ ref('int_supercloud__raw_node_readings') }}
)

select
    source,
    observed as observed_gpu_minutes,
    zeros as idle_gpu_minutes,
    util_sum as summed_util_pct,
    unplaced + if(is_repeated, observed, 0) as margin_gpu_minutes,
    coalesce(unplaced_util, 0) + if(is_repeated, coalesce(abs(util_sum), 0), 0) as margin_util_pct
from nodes
