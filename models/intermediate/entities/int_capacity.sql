-- One row for each cluster and hour whose GPUs are known.
select
    null::varchar as source,
    null::varchar as cluster,
    null::bigint as trace_hour,
    null::timestamp as hour_start,
    null::double as capacity_gpu_hours,
    null::double as capacity_card_hours,  -- for a source with an inventory of physical cards
    null::boolean as is_logged,  -- for a trace that is published by the hour: whether this hour's usage is loaded
    null::varchar as source_partition  -- the day or shard, for a source that is loaded in such parts
where false
{{ union_sources('capacity') }}
