-- Usage that a trace publishes by the hour: one row for each pod, machine and hour.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as job_id,
    null::ubigint as job_key,
    null::varchar as machine_id,
    null::bigint as trace_hour,
    null::timestamp as hour_start,
    null::double as gpu_hours,
    null::double as observed_gpu_hours,
    null::double as idle_gpu_hours,
    null::double as gpu_util_pct,
    null::varchar as gpu_model,
    null::varchar as priority,
    null::varchar as job_type,
    null::double as cpu_cores,
    null::double as memory_gib,
    null::double as cpu_util_pct,
    null::double as memory_util_pct,
    null::double as gpu_memory_gib,
    null::varchar as source_partition  -- the day or shard, for a source that is loaded in such parts
where false
{{ union_sources('pod_hours') }}
