-- One row for each span and machine. A span's rows add up to its GPUs.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::integer as span_number,
    null::varchar as machine_id,  -- NULL where the trace has no placement
    null::double as gpus,
    null::integer[] as gpu_slots,  -- positions in machine_readings, from 1
    null::varchar as gpu_model,
    null::varchar as priority,
    null::varchar as job_type,
    null::double as cpu_cores,
    null::double as memory_gib
where false
{{ union_sources('placements') }}
