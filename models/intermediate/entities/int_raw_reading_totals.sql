-- Totals of the readings that lie in a span, which idle_fractions must agree with. Like raw_job_totals, they come
-- from the raw tables alone. A source may give any number of rows, and they are added up.
select
    null::varchar as source,
    null::double as observed_gpu_minutes,
    null::double as idle_gpu_minutes,
    null::double as summed_util_pct,  -- over those readings; NULL for a trace that is published by the hour
    -- Where the models must choose among repeated readings, these say how far that can move the totals.
    null::double as margin_gpu_minutes,
    null::double as margin_util_pct
where false
{{ union_sources('raw_reading_totals') }}
