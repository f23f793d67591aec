select
    line,
    id_job,
    id_user as user_id,
    "partition" as virtual_cluster,
    job_type,
    state,
    nodelist,
    tres_alloc,
    if(time_submit between 631152000 and 4102444799, time_submit, null) as submit_s,
    if(time_eligible between 631152000 and 4102444799, time_eligible, null) as eligible_s,
    if(time_start between 631152000 and 4102444799, time_start, null) as start_s,
    if(time_end between 631152000 and 4102444799, time_end, null) as end_s
from {{ source('supercloud', 'slurm_log') }}
