{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    source,
    day,
    (trace_hour % 24)::integer as hour,
    sum(standby_gpu_hours) as standby_gpu_hours,
    avg(lp_gpu_hours / nullif(standby_gpu_hours, 0)) as mean_lp_to_standby_ratio,
    {{ alibaba_partition() }} as source_partition
from {{ this_slice('alibaba_server_hours') }}
where {{ alibaba_in_week() }} and pod_rows > 0 and machine_id is not null
group by source, day, trace_hour
