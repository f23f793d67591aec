with shares as (
    select
        cluster,
        gpu_seconds / greatest(gpus, typed_gpus) as seconds,
        unnest(coalesce(parts, [{ 'gpu_model': gpu_model, 'gpus': gpus }])) as part  -- noqa: PRS
    from {{ ref('int_slurm__raw_attempts') }}
    where gpu_seconds > 0
)

select
    'slurm' as source,
    cluster,
    part.gpu_model,
    fsum(part.gpus * seconds) as gpu_seconds
from shares
group by all
