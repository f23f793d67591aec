select source, job_key, 1 as span_number, node as machine_id, 1 as gpus, [0] as gpu_indexes
from {{ ref('int_toy__log') }}
