-- Telemetry in per-job files: one row for each job, machine, GPU and UTC minute, read or not.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::varchar as machine_id,  -- NULL where the trace has no placement
    null::integer as gpu_index,
    null::bigint as trace_minute,  -- minutes since the trace's zero
    null::double as gpu_util_pct,
    null::double as gpu_memory_gib,
    null::double as power_w,
    null::integer as span_number,  -- where each attempt has its own GPUs; else the minute decides
    null::integer as held_gpus,  -- on that machine, where a held GPU may have no row
    null::integer as gpu_slot,  -- which of the span's GPUs it counts as, where that is another device each minute
    null::varchar as source_partition  -- the day or shard, for a source that is loaded in such parts
where false
{{ union_sources('gpu_minutes') }}
