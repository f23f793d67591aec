{{ config(materialized='table') }}

-- The idle rule once more, with the readings' zone label ignored: each is moved back by the 7 or 8 hours that made
-- it UTC. Utilisation sums are split at span edges in UTC, so this second clock keeps only the idle flags.
with labels as (
    select
        machine_id,
        trace_hour,
        unnest([7, 8]) as hours_behind,
        unnest([~bit_or(pst_minute_bits), bit_or(pst_minute_bits)]) as label_bits
    from {{ ref('int_philly__gpu_row_hours') }}
    group by machine_id, trace_hour
),

printed as (
    select
        readings.machine_id,
        readings.gpu_index,
        readings.source_partition,
        readings.trace_hour - labels.hours_behind as trace_hour,
        readings.observed_bits & labels.label_bits as observed_bits,
        readings.active_bits & labels.label_bits as active_bits,
        null::double as util_sum
    from {{ this_slice('int_machine_gpu_hours') }} as readings
    inner join labels using (machine_id, trace_hour)
    where readings.source = 'philly' and readings.observed_bits & labels.label_bits != 0
),

held_gpus as (
    select
        * exclude (gpu_indexes),
        len(gpu_indexes) as gpus,
        unnest(gpu_indexes) as gpu_index
    from {{ ref('int_span_hours') }}
    where source = 'philly'
),

matches as (
    select * from printed
    inner join held_gpus using (machine_id, trace_hour, gpu_index)
),

hours as (
    {{ count_idle_minutes('matches') }}
)

select
    source,
    'as_printed' as clock,
    job_key,
    span_number,
    sum(bit_count(observed_minute_bits))::bigint as observed_machine_minutes,
    sum(bit_count(idle_minute_bits))::bigint as idle_machine_minutes,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours
from hours
group by all
