with spans as (
    select
        *,
        list_sum(list_transform(gpus_by_model, lambda one: one.gpus)) as typed_gpus  -- noqa: PRS, LT01, RF01
    from {{ this_slice('int_slurm__records') }}
    where gpus_by_model is not null and span_number is not null and gpus > 0
),

-- A site may track only some of its models. The rest of a job's GPUs then have none.
parts as (
    select
        source,
        job_key,
        span_number,
        greatest(gpus, typed_gpus) as all_gpus,
        unnest(list_append(gpus_by_model, { 'gpu_model': null, 'gpus': gpus - typed_gpus })) as part  -- noqa: PRS
    from spans
),

sized as (
    select
        *,
        part.gpus * coalesce({{ mig_share('part.gpu_model') }}, 1) as cards
    from parts
    where part.gpus > 0
)

select
    source,
    job_key,
    span_number,
    part.gpu_model,
    part.gpus / all_gpus as gpu_fraction,
    cards / sum(cards) over (partition by job_key, span_number) as card_fraction
from sized
