-- The trace has no inventory. The sizes are the paper's nodes, of eight GPUs each.
select
    'acme' as source,
    cluster,
    unnest(range(epoch_ms(min(submit_time)) // 3600000, epoch_ms(max(submit_time)) // 3600000 + 1)) as trace_hour,
    8 * case cluster when 'Seren' then 286 when 'Kalos' then 302 end as gpus
from {{ source('acme', 'job_trace') }}
group by cluster
