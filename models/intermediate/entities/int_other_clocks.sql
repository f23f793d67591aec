-- Idle time on another clock than UTC, to set beside the true figure: one row for each clock and observed span.
select
    null::varchar as source,
    null::varchar as clock,
    null::ubigint as job_key,
    null::integer as span_number,
    null::bigint as observed_machine_minutes,
    null::bigint as idle_machine_minutes,
    null::double as observed_gpu_hours,
    null::double as idle_gpu_hours
where false
{{ union_sources('other_clocks') }}
