{{ config(materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['placements']}) }}

-- It is made from the spans and not from the hours, because one job's hour can have spans on different GPU models.
with pieces as (
    select
        *,
        unnest(generate_series(date_trunc('month', started_at), ended_at - interval 1 microsecond, interval 1 month))
            as month_start
    from {{ ref('int_placed_spans') }}
    where has_dates
),

observed as (
    select
        job_key,
        span_number,
        machine_id,
        date_trunc('month', {{ hour_start('trace_hour') }}) as month_start,
        sum(observed_gpu_hours) as observed_gpu_hours,
        sum(idle_gpu_hours) as idle_gpu_hours
    from {{ ref('int_observed_hours') }}
    group by all
)

select
    pieces.source,
    pieces.cluster,
    pieces.month_start::date as month,
    pieces.account,
    jobs.user_id,
    pieces.virtual_cluster,
    pieces.source_partition,
    if(models.job_key is null, pieces.gpu_model, models.gpu_model) as gpu_model,
    fsum(coalesce(models.gpu_fraction, 1) * pieces.gpus * {{ seconds_between(
        'greatest(pieces.started_at, pieces.month_start)', 'least(pieces.ended_at, pieces.month_start + interval 1 month)'
    ) }}) / 3600 as gpu_hours,
    fsum(coalesce(models.gpu_fraction, 1) * observed.observed_gpu_hours) as observed_gpu_hours,
    fsum(coalesce(models.gpu_fraction, 1) * observed.idle_gpu_hours) as idle_gpu_hours
from pieces
inner join {{ this_slice('jobs') }} as jobs using (job_key)
left join {{ ref('int_gpu_models') }} as models using (job_key, span_number)
left join observed
    on
        pieces.job_key = observed.job_key
        and pieces.span_number = observed.span_number
        and pieces.machine_id is not distinct from observed.machine_id
        and pieces.month_start = observed.month_start
where pieces.gpus > 0 or observed.job_key is not null
group by all
