-- One row for each cluster and hour, from the raw tables alone, which hourly_cluster_usage must agree with.
select
    null::varchar as source,
    null::varchar as cluster,
    null::bigint as trace_hour,
    null::double as gpus,
    null::boolean as holds_until_next,  -- for a source that lists only the hours in which the size changes
    null::boolean as needs_a_log,  -- whether even this hour has the size only if a log covers it
    null::varchar as source_partition  -- the day, for a source that is loaded by the day
where false
{{ union_sources('raw_capacity') }}
