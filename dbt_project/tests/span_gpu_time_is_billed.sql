{{ config(meta={
    'dagster': {'ref': {'name': 'int_monthly_usage'}}, 'only_with': ['placements'],
    'expects': 'the GPU-hours that the spans give each account, user and partition, and the raw rows each GPU model'
}) }}

with billed as not materialized (
    select * from {{ this_slice('int_monthly_usage') }}
),

raw_models as materialized (
    select * from {{ ref('int_raw_model_totals') }}
),

totals as (
    select
        spans.source,
        spans.cluster,
        spans.account,
        jobs.user_id,
        spans.virtual_cluster,
        spans.gpu_seconds / 3600 as held
    from {{ this_slice('job_spans') }} as spans
    inner join {{ this_slice('jobs') }} as jobs using (job_key)
    where spans.started_at is not null and spans.gpu_seconds > 0
    union all by name
    select
        source,
        cluster,
        account,
        user_id,
        virtual_cluster,
        gpu_hours
    from billed
    union all by name
    select
        source,
        cluster,
        gpu_model,
        gpu_seconds / 3600 as held
    from raw_models
    where gpu_model is not null
    union all by name
    select
        source,
        cluster,
        gpu_model,
        gpu_hours
    from billed
    semi join raw_models using (source)
    where gpu_model is not null and not is_gpu_model_from_node
)

select
    source,
    cluster,
    account,
    user_id,
    virtual_cluster,
    gpu_model,
    fsum(held) as held_gpu_hours,
    fsum(gpu_hours) as billed_gpu_hours
from totals
group by all
having {{ totals_differ('held_gpu_hours', 'billed_gpu_hours') }}
