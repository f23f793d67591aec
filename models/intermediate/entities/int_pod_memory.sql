-- GPU memory in use: one row for each job and hour, where a trace samples it apart from utilisation.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::bigint as trace_hour,
    null::double as gpu_memory_gib
where false
{{ union_sources('pod_memory') }}
