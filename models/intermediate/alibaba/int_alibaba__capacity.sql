select
    source,
    cluster,
    trace_hour,
    sum(capacity_gpu_hours) as capacity_gpu_hours,
    count(standby_gpu_hours) > 0 as is_logged,
    source_partition
from {{ this_slice('alibaba_standby_hours') }}
where listed_servers > 0
group by source, cluster, trace_hour, source_partition
