select
    line,
    id_job,
    state,
    nodelist,
    tres_alloc,
    if(time_submit between 631152000 and 4102444799, time_submit, null) as submit_s,
    if(time_start between 631152000 and 4102444799, time_start, null) as start_s,
    if(time_end between 631152000 and 4102444799, time_end, null) as end_s
from {{ source('supercloud', 'slurm_log') }}
