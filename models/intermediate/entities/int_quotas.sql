-- One row for each virtual cluster and day, where a trace divides a cluster's GPUs among them.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as virtual_cluster,
    null::date as day,
    null::integer as gpus
where false
{{ union_sources('quotas') }}
