-- The hours that a log covers, for a source that knows them. Periods may overlap.
select
    null::varchar as source,
    null::varchar as cluster,
    null::bigint as first_hour,  -- both are a trace_hour, and both are included
    null::bigint as last_hour,
    null::boolean as has_dates
where false
{{ union_sources('periods') }}
