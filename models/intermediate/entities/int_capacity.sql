-- One row for each cluster and hour whose GPUs are known.
select
    null::varchar as source,
    null::varchar as cluster,
    null::bigint as trace_hour,
    null::timestamp as hour_start,
    null::double as capacity_gpu_hours,
    null::boolean as is_logged,  -- whether work in this hour would be recorded; by default, if the cluster has jobs
    null::varchar as source_partition  -- the day or shard, for a source that is loaded in such parts
where false
{{ union_sources('capacity') }}
