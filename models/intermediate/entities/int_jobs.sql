-- One row for each job, from every source.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as job_id,
    null::ubigint as job_key,
    null::varchar as user_id,
    null::varchar as virtual_cluster,
    null::varchar as status,
    null::varchar as source_status,
    null::timestamp as submitted_at,
    null::double as submit_offset_s,  -- in place of submitted_at, for a trace with a relative clock
    null::double as stated_wait_s,  -- for a trace with no times
    null::varchar as job_type,
    null::varchar as model,
    null::varchar as priority,
    null::varchar as gpu_model,
    null::boolean as is_gpu_model_from_node,  -- whether the log names no model, and the job's node does
    null::boolean as is_wait_unknown,  -- whether the start is too rough to give a wait
    null::varchar as workload_id,
    null::varchar as account,
    null::varchar as qos,
    null::double as time_limit_s,
    null::varchar as array_job_id,
    null::timestamp as eligible_at,
    null::varchar as gpu_sharing,
    null::double as requested_gpus,
    null::varchar as source_partition  -- the slice, for a source that is built in ranges of jobs
where false
{{ union_sources('jobs') }}
