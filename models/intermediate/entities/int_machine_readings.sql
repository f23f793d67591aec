-- Telemetry of whole machines: one row for each clock, machine and minute.
select
    null::varchar as source,
    null::varchar as clock,
    null::varchar as machine_id,
    null::bigint as trace_minute,  -- minutes since 1970
    null::double[] as gpu_util_pct  -- a reading for each GPU
where false
{{ union_sources('machine_readings') }}
