select
    source,
    workload_id,
    gpus as requested_gpus,
    cpu_cores as requested_cpu_cores,
    is_genai
from {{ ref('int_alibaba__fig17_workload_days') }}
qualify row_number() over (partition by workload_id order by gpus desc, trace_hour asc) = 1
