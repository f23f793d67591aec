{{ config(materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['placements']}) }}

-- It is made from the spans and not from the hours, because one job's hour can have spans on different GPU models.
with months as (
    select
        *,
        unnest(generate_series(date_trunc('month', started_at), ended_at - interval 1 microsecond, interval 1 month))
            as month_start
    from {{ this_slice('gpu_allocations') }}
),

pieces as (
    select
        *,
        {{ seconds_between('greatest(started_at, month_start)', 'least(ended_at, month_start + interval 1 month)') }}
            as held_s
    from months
),

readings as (
    select * from {{ ref('int_observed_hours') }}
    union all by name
    select * from {{ ref('int_shared_idle') }}
    semi join {{ this_slice('job_spans') }} as spans using (job_key)
),

observed as (
    select
        job_key,
        span_number,
        machine_id,
        date_trunc('month', {{ hour_start('trace_hour') }}) as month_start,
        sum(observed_gpu_hours) as observed_gpu_hours,
        sum(idle_gpu_hours) as idle_gpu_hours,
        sum(idle_hours) as shared_idle_hours
    from readings
    group by all
)

select
    pieces.source,
    pieces.cluster,
    pieces.month_start::date as month,
    pieces.account,
    pieces.user_id,
    pieces.virtual_cluster,
    pieces.source_partition,
    pieces.gpu_model,
    pieces.is_gpu_model_from_node,
    fsum(pieces.gpus * pieces.held_s) / 3600 as gpu_hours,
    {{ sum_if_all_known('pieces.cards * pieces.held_s') }} / 3600 as card_hours,
    -- A shard counts as no GPU, so its idle time is measured in cards.
    fsum(if(pieces.gpus > 0, pieces.gpus, pieces.cards) * observed.shared_idle_hours) as shared_idle_gpu_hours,
    fsum(pieces.model_fraction * observed.observed_gpu_hours) as observed_gpu_hours,
    fsum(pieces.model_fraction * observed.idle_gpu_hours) as idle_gpu_hours
from pieces
left join observed
    on
        pieces.job_key = observed.job_key
        and pieces.span_number = observed.span_number
        and pieces.machine_id is not distinct from observed.machine_id
        and pieces.month_start = observed.month_start
where pieces.gpus > 0 or pieces.cards is distinct from 0 or observed.job_key is not null
group by all
