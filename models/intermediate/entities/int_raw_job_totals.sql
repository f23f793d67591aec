-- One row for each cluster, which the job marts must agree with. A source works these totals out from its raw tables
-- alone and uses none of its other models or macros, so that a mistake in one of those cannot hide.
select
    null::varchar as source,
    null::varchar as cluster,
    null::double as jobs,
    null::double as completed_jobs,
    null::double as spans,
    null::double as gpu_seconds,
    null::double as first_submit_s,  -- times are in seconds since the trace's zero
    null::double as mean_submit_s,
    null::double as first_start_s,
    null::double as mean_start_s,
    null::double as last_end_s,
    -- From the macro `checksums`. Only the columns that a source names are compared.
    null::map (varchar, double) as job_checksums,
    null::map (varchar, double) as span_checksums
where false
{{ union_sources('raw_job_totals') }}
