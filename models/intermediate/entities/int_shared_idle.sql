-- Time in which a span's GPUs could not be told from other jobs': one row for each span, machine and hour in which all
-- those GPUs have a reading.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::integer as span_number,
    null::varchar as machine_id,
    null::bigint as trace_hour,
    null::double as idle_hours,  -- the part of the hour in which they all read 0
    null::bigint as idle_minute_bits  -- those minutes; minute 0 is worth 1
where false
{{ union_sources('shared_idle') }}
