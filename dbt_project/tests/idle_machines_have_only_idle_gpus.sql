{{ config(meta={
    'dagster': {'ref': {'name': 'int_telemetry_hours'}},
    'expects': 'an idle reading of every held GPU in each idle minute, and a busy or missing one in each other minute'
}) }}

with hours as (
    select
        source,
        job_key,
        machine_id,
        trace_hour,
        gpus,
        bit_count(observed_minute_bits)::integer as observed_minutes,
        bit_count(idle_minute_bits)::integer as idle_minutes,
        idle_gpu_minutes
    from {{ this_slice('int_telemetry_hours') }}
)

select * from hours
where
    idle_gpu_minutes < gpus * idle_minutes
    or idle_gpu_minutes > gpus * idle_minutes + (gpus - 1) * (observed_minutes - idle_minutes)
