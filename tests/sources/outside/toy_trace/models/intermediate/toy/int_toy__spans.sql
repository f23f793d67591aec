select source, cluster, job_id, job_key, 1 as span_number, start_s as start_offset_s, end_s as end_offset_s, 1 as gpus
from {{ ref('int_toy__log') }}
