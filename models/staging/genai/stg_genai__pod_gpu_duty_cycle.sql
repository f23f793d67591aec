select
    container_ip as job_id,
    {{ genai_offset_s() }} as offset_s,
    floor(offset_s / 60)::bigint as trace_minute,
    value as gpu_util_pct
from {{ source('genai', 'pod_gpu_duty_cycle') }}
