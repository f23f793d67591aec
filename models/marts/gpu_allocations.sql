{{ config(materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['placements']}) }}

select
    spans.source,
    spans.cluster,
    spans.job_id,
    job_key,
    span_number,
    spans.machine_id,
    if(models.job_key is null, spans.gpu_model, models.gpu_model) as gpu_model,
    spans.is_gpu_model_from_node is true as is_gpu_model_from_node,
    spans.account,
    jobs.user_id,
    spans.virtual_cluster,
    spans.qos,
    spans.started_at,
    spans.ended_at,
    coalesce(models.gpu_fraction, 1) * spans.gpus as gpus,
    coalesce(models.card_fraction, models.gpu_fraction, 1) * spans.cards as cards,
    coalesce(models.gpu_fraction, 1) as model_fraction,
    spans.source_partition
from {{ ref('int_placed_spans') }} as spans
inner join {{ this_slice('jobs') }} as jobs using (job_key)
left join {{ ref('int_gpu_models') }} as models using (job_key, span_number)
where spans.has_dates
