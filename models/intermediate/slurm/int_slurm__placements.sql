-- sacct lists nodes and totals, so each node gets an even share.
with spans as (
    select
        *,
        coalesce(len(machines), 1) as nodes,
        unnest(coalesce(machines, [null])) as machine_id
    from {{ this_slice('int_slurm__records') }}
    where span_number is not null
),

parts as (
    select
        job_key,
        span_number,
        gpu_fraction * coalesce({{ mig_share('gpu_model') }}, 1) as card_share
    from {{ ref('int_slurm__gpu_models') }}
),

mixed as (
    select
        job_key,
        span_number,
        sum(card_share) as card_share
    from parts
    group by all
)

select
    spans.source,
    job_key,
    span_number,
    machine_id,
    coalesce(spans.gpu_model, node.gpu_model) as gpu_model,
    node.gpu_model is not null as is_gpu_model_from_node,
    spans.gpus / spans.nodes as gpus,
    node.job_key is not null or spans.gpu_sharing = 'mig' or (spans.gpus = 0 and spans.card_parts > 0)
        as has_parts_of_cards,
    if(
        spans.gpu_sharing = 'mig',
        spans.gpus / spans.nodes * coalesce(mixed.card_share, {{ mig_share('spans.gpu_model') }}),
        node.cards
    ) as cards,
    spans.cpu_cores / spans.nodes as cpu_cores,
    spans.memory_gib / spans.nodes as memory_gib,
    job_key in (select logs.job_key from {{ this_slice('int_slurm__gpu_logs') }} as logs) as may_have_readings
from spans
left join {{ this_slice('int_slurm__node_gpus') }} as node using (job_key, span_number, machine_id)
left join mixed using (job_key, span_number)
