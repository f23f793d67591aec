select source, job_key, 1 as span_number, node as machine_id, 1 as gpus, [1] as gpu_slots
from {{ ref('int_toy__log') }}
