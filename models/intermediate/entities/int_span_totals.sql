-- Telemetry that covers a whole life and cannot be placed in hours: one row for each observed span.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::integer as span_number,
    null::double as observed_gpu_hours,
    null::double as idle_gpu_hours,
    null::double as util_gpu_hours  -- sum of gpu_util_pct times observed GPU-hours
where false
{{ union_sources('span_totals') }}
