{{ config(materialized='table') }}

with gpus as (
    select
        source,
        job_key,
        unnest(detail_attempts) as span_number,
        unnest(detail_machines) as machine_id,
        unnest(detail_gpus) as gpu_index
    from {{ ref('int_philly__log') }}
)

-- A machine can be listed twice in one attempt, with some of the same GPUs.
select
    source,
    job_key,
    span_number,
    machine_id,
    list_sort(list_distinct(list(gpu_index))) as gpu_indexes,
    len(gpu_indexes) as gpus
from gpus
group by source, job_key, span_number, machine_id
