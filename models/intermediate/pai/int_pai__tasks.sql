select * exclude (line)
from {{ ref('stg_pai__task_table') }}
qualify row_number() over (partition by job_id, task_name order by line) = 1
