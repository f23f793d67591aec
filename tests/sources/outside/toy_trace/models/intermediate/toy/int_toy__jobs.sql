select source, cluster, job_id, job_key, 'completed' as status, submit_s as submit_offset_s
from {{ ref('int_toy__log') }}
