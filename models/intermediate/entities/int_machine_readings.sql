-- Telemetry of whole machines: one row for each machine and UTC minute.
select
    null::varchar as source,
    null::varchar as machine_id,
    null::bigint as trace_minute,  -- minutes since 1970
    null::integer as printed_hours_ahead,  -- set where the trace prints another clock, to compare the two
    null::double[] as gpu_util_pct  -- a reading for each GPU
where false
{{ union_sources('machine_readings') }}
