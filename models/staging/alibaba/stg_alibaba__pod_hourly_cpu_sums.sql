{{ config(meta={'slice_by': 'day'}) }}

select
    24::bigint * day + hour as trace_hour,
    server_id as machine_id,
    priority_class as priority,
    pod_rows,
    cpu_request_cores as requested_cpu_cores
from {{ source('alibaba', 'pod_hourly_cpu_sums') }}
