{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['placements']}) }}

select
    source,
    cluster,
    month,
    account,
    user_id,
    virtual_cluster,
    gpu_model,
    fsum(gpu_hours) as gpu_hours,
    fsum(observed_gpu_hours) as observed_gpu_hours,
    fsum(idle_gpu_hours) as idle_gpu_hours,
    {{ sum_if_all_known('card_hours') }} as card_hours,
    fsum(shared_idle_gpu_hours) as shared_idle_gpu_hours
from {{ this_slice('int_monthly_usage') }}
group by all
