-- Telemetry in per-job files: one row for each job, machine, GPU and UTC minute, read or not.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::varchar as machine_id,
    null::integer as gpu_index,
    null::bigint as trace_minute,  -- minutes since 1970
    null::double as gpu_util_pct
where false
{{ union_sources('gpu_minutes') }}
