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
    null::integer as cpu_cores
where false
{{ union_sources('spans') }}
