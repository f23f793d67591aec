-- Every node has a sample in each scrape, so the hours with one are the hours that were watched.
select distinct
    'kubernetes' as source,
    cluster,
    {{ trace_hour('hour_start') }} as first_hour,
    {{ trace_hour('hour_start') }} as last_hour,
    true as has_dates
from {{ ref('stg_kubernetes__nodes') }}
