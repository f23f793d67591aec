-- One row for each machine in an inventory.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as machine_id,
    null::varchar as gpu_model,
    null::integer as gpus
where false
{{ union_sources('machines') }}
