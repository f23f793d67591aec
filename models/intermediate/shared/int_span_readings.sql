{{ config(materialized='ephemeral', meta={'only_with': ['machine_readings', 'gpu_minutes']}) }}

-- Each reading that belongs to a span.
with span_hours as not materialized (
    select * from {{ ref('int_span_hours') }}
),

machine_minutes as (
    select
        *,
        trace_minute // 60 as trace_hour
    from {{ ref('int_machine_readings') }}
),

file_minutes as (
    select
        *,
        trace_minute // 60 as trace_hour
    from {{ ref('int_gpu_minutes') }}
),

held_machine_minutes as (
    select
        span_hours.source,
        span_hours.job_key,
        span_hours.span_number,
        span_hours.machine_id,
        machine_minutes.trace_minute,
        coalesce(machine_minutes.source_partition, 'all') as source_partition,
        machine_minutes.gpu_util_pct as machine_readings,
        unnest(span_hours.gpu_indexes) as gpu_index
    from machine_minutes
    inner join span_hours using (source, cluster, machine_id, trace_hour)
    where (span_hours.held_bits >> (machine_minutes.trace_minute % 60)) & 1 = 1
),

readings as (
    select
        * exclude (machine_readings),
        machine_readings[gpu_index + 1] as gpu_util_pct
    from held_machine_minutes
    union all by name
    select
        file_minutes.* exclude (trace_hour, span_number, held_gpus, source_partition),
        coalesce(file_minutes.source_partition, 'all') as source_partition,
        span_hours.span_number
    from file_minutes
    inner join span_hours on {{ same_hour_on_machine('file_minutes', 'span_hours') }}
    where (span_hours.held_bits >> (file_minutes.trace_minute % 60)) & 1 = 1
)

select * from readings
where gpu_util_pct is not null
