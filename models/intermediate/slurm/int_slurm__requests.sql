{{ config(meta={'slice_by': 'job_group'}) }}

with records as (
    select
        *,
        -- A model's own name may have a plus, as the MIG profile 1g.10gb+me does, so `gpu_model` cannot be split.
        coalesce(
            list_sort(list_transform(gpus_by_model, lambda one: one.gpu_model)),  -- noqa: PRS, LT01, RF01
            if(gpu_model is null, null, [gpu_model])
        ) as allocated_models,
        -- A site that does not track the models prints none, whatever was asked for.
        case
            when requested_gpu_models is not null then false
            when requested_gpus > 0 and gpu_model is not null then true
        end as accepts_any_gpu_model
    from {{ this_slice('int_slurm__records') }}
    where span_number is not null or has_never_started
),

sharing as (
    select job_key from {{ this_slice('int_slurm__records') }}
    where card_parts > 0
),

nodes as (
    select
        job_key,
        span_number,
        count(cards) as known_nodes,
        sum(cards) as cards
    from {{ this_slice('int_slurm__node_gpus') }}
    semi join sharing using (job_key)
    group by all
)

select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    epoch(eligible_at) as eligible_offset_s,
    time_limit_s,
    -- AllocCPUS is 0 until a job starts.
    coalesce(nullif(cpu_cores, 0), requested_cpu_cores) as cpu_cores,
    coalesce(memory_gib, requested_memory_gib) as memory_gib,
    if(accepts_any_gpu_model, null, coalesce(requested_gpu_models, allocated_models)) as gpu_models,
    accepts_any_gpu_model,
    if(gpus = 0 and known_nodes = len(machines), cards, null) as card_fraction,
    billing,
    source_partition
from records
left join nodes using (job_key, span_number)
