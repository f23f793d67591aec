select
    machine_id,
    width as observed_gpus
from {{ ref('int_philly__gpu_row_hours') }}
group by machine_id, width
qualify row_number() over (partition by machine_id order by sum(row_count) desc, width desc) = 1
