-- One row for each machine in an inventory.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as machine_id,
    null::varchar as gpu_model,
    null::integer as gpus,
    null::boolean as has_parts_of_cards,  -- unless this is true, each GPU is a card
    null::integer as cards,
    null::double as cpu_cores,
    null::double as memory_gib,
    null::varchar as partitions,
    null::integer[] as gpus_by_model  -- where gpu_model is several models joined by +
where false
{{ union_sources('machines') }}
