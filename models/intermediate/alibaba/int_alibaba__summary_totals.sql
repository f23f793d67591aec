{{ config(materialized='table') }}

select
    'alibaba' as source,
    job_type,
    count(*) as spans,
    avg(run_hours) as mean_run_hours,
    fsum(if(run_hours >= 0, gpus * run_hours, null)) as gpu_hours
from {{ ref('stg_alibaba__job_execution_summary') }}
group by all
