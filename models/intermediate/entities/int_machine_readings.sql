-- Telemetry of whole machines: one row for each cluster, machine and UTC minute. A reading meets the jobs of its own
-- cluster, so two clusters may use the same machine names.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as machine_id,
    null::bigint as trace_minute,  -- minutes since the trace's zero
    null::double[] as gpu_util_pct,  -- a reading for each GPU, in the order of their indexes
    null::varchar as source_partition  -- the day or shard, for a source that is loaded in such parts
where false
{{ union_sources('machine_readings') }}
