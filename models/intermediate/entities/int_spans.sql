-- One row for each attempt of a job.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as job_id,
    null::ubigint as job_key,
    null::integer as span_number,
    null::timestamp as started_at,
    null::timestamp as ended_at,
    null::double as start_offset_s,  -- these two stand in for the times, for a trace with a relative clock
    null::double as end_offset_s,
    null::double as stated_run_s,  -- for a trace with no times
    null::double as gpus,
    null::integer as nodes,
    null::integer as cpu_cores,
    null::double as stated_gpu_seconds,  -- for a span whose placements start and end on their own
    null::varchar as status,  -- the attempt's own outcome
    null::timestamp as submitted_at,  -- when the attempt joined the queue
    null::double as stated_wait_s,  -- in place of submitted_at, for a trace with no dates
    null::integer as exit_code,
    null::integer as exit_signal,
    null::varchar as censored,  -- start, end or both, where the edge of the trace cuts the span
    null::boolean as is_inferred,  -- whether it is made from samples, because the trace has no job log
    null::varchar as account,  -- a span that names none of these three has its job's
    null::varchar as virtual_cluster,
    null::varchar as qos,
    null::boolean as is_runaway,  -- whether the log missed its end, so that it is counted up to its time limit
    null::varchar as source_partition  -- the slice, for a source that is built in ranges of jobs
where false
{{ union_sources('spans') }}
