{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

select
    source,
    user_id,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours,
    sum(idle_gpu_hours) / nullif(sum(sum(idle_gpu_hours)) over (partition by source), 0) as source_idle_fraction
from {{ this_slice('idle_by_workload') }}
group by source, user_id
