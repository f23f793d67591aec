-- A machine counts in each hour in which it reports, with the number of GPUs that most of its rows have.
with reports as (
    select
        machine_id,
        width,
        epoch_ms("time") // 3600000 + 7 + is_pst::integer as trace_hour,
        count(*) as row_count
    from {{ source('philly', 'cluster_gpu_util') }}
    group by all
),

widths as (
    select
        machine_id,
        width,
        sum(row_count) as row_count
    from reports
    group by all
),

sizes as (
    select
        machine_id,
        arg_max(width, (row_count, width)) as gpus
    from widths
    group by machine_id
),

machine_hours as (
    select distinct
        machine_id,
        trace_hour
    from reports
)

select
    'philly' as source,
    'philly' as cluster,
    trace_hour,
    sum(gpus) as gpus
from machine_hours
inner join sizes using (machine_id)
group by trace_hour
