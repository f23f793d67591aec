with sums as (
    select
        source,
        job_type,
        {{ alibaba_gpu_family() }} as gpu_family,
        model_type,
        sum(held) as held
    from {{ ref('int_alibaba__fig_pod_sums') }}
    where {{ alibaba_in_week() }} and requests_gpus
    group by all
),

groupings as (
    select
        'job_type' as group_kind,
        unnest({{ alibaba_job_types() }}) as group_name
    union all
    select
        'gpu_family' as group_kind,
        unnest({{ alibaba_gpu_families() }}) as group_name
),

cells as (
    select
        sums.source,
        groupings.group_kind,
        groupings.group_name,
        models.model_type,
        sums.model_type as held_by,
        if(if(group_kind = 'job_type', sums.job_type, sums.gpu_family) = group_name, sums.held, 0) as held
    from groupings
    cross join unnest({{ alibaba_model_types() }}) as models (model_type)
    cross join sums
)

select
    source,
    group_kind,
    group_name,
    model_type,
    sum(if(held_by = model_type, held, 0)) as gpu_hours,
    sum(if(held_by != 'unknown', held, 0)) as group_gpu_hours,
    {{ alibaba_share_pct('gpu_hours', 'group_gpu_hours') }} as share_pct
from cells
group by source, group_kind, group_name, model_type
