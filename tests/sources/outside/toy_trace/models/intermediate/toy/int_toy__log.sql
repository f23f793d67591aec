select 'toy' as source, *, job as job_id, {{ job_key("'toy'", 'cluster', 'job') }} as job_key
from {{ source('toy', 'log') }}
