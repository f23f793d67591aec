-- One row for each setting of a cluster, a partition or a QOS that bears on the order of the queue.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as scope,  -- cluster, partition or qos
    null::varchar as name,
    null::varchar as setting,
    null::varchar as value
where false
{{ union_sources('scheduler_settings') }}
