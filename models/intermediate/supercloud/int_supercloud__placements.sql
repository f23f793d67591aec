select
    source,
    job_key,
    1 as span_number,
    unnest(if(len(machine_ids) > 0, machine_ids, [null])) as machine_id,
    gpus / greatest(len(machine_ids), 1) as gpus,
    cpu_cores / greatest(len(machine_ids), 1) as cpu_cores,
    memory_gib / greatest(len(machine_ids), 1) as memory_gib,
    job_type,
    true as may_have_readings
from {{ ref('int_supercloud__log') }}
