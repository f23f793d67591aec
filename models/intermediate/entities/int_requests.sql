-- One row for each span, and one for each job that never started.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as job_id,
    null::ubigint as job_key,
    null::integer as span_number,  -- NULL for a job that never started
    null::double as eligible_offset_s,
    null::double as time_limit_s,
    null::double as cpu_cores,
    null::double as memory_gib,
    null::varchar[] as gpu_models,  -- spelled as in the source's machines
    null::boolean as accepts_any_gpu_model,
    null::double as card_fraction,  -- for a job that shares cards and counts as having no GPU
    null::double as billing,
    null::varchar as source_partition  -- the slice, for a source that is built in ranges of jobs
where false
{{ union_sources('requests') }}
