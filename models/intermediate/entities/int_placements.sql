-- One row for each span and machine. A span's rows add up to its GPUs.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::integer as span_number,
    null::varchar as machine_id,  -- NULL where the trace has no placement
    null::double as gpus,
    null::integer[] as gpu_indexes,  -- from 0, like the readings in machine_readings
    null::boolean as may_have_readings,  -- a row with no GPU is left out of the hours unless this is true
    null::varchar as gpu_model,
    null::boolean as is_gpu_model_from_node,
    null::boolean as has_parts_of_cards,  -- unless this is true, each GPU is a card
    null::double as cards,  -- NULL where the parts' share of a card is unknown
    null::varchar as priority,
    null::varchar as job_type,
    null::double as cpu_cores,
    null::double as memory_gib,
    -- Where the parts of a span start and end on their own, each part is a row with these times.
    null::double as start_offset_s,
    null::double as end_offset_s
where false
{{ union_sources('placements') }}
