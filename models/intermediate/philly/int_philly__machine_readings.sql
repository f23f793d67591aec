-- Averaging repeats would mean regrouping 45 million rows, so only the hours that have any are regrouped.
with repeats as (
    select
        machine_id,
        trace_hour
    from {{ ref('int_philly__gpu_row_hours') }}
    group by all
    having sum(row_count) > bit_count(bit_or(minute_bits))
),

regrouped as (
    select
        readings.machine_id,
        readings.trace_minute,
        list(readings.gpu_util_pct) as copies,
        max(readings.width) as width
    from {{ ref('stg_philly__cluster_gpu_util') }} as readings
    semi join repeats on readings.machine_id = repeats.machine_id and readings.trace_minute // 60 = repeats.trace_hour
    group by all
)

select
    'philly' as source,
    'philly' as cluster,
    readings.* exclude (width, is_pst)
from {{ ref('stg_philly__cluster_gpu_util') }} as readings
anti join repeats on readings.machine_id = repeats.machine_id and readings.trace_minute // 60 = repeats.trace_hour
union all by name
select
    'philly' as source,
    'philly' as cluster,
    * exclude (copies, width),
    list_transform(range(1, width + 1), lambda slot: list_avg(list_transform(copies, lambda one: one[slot])))
        as gpu_util_pct
from regrouped
