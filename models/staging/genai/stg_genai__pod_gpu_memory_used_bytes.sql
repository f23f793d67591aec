select
    container_ip as job_id,
    {{ genai_offset_s() }} as offset_s,
    floor(offset_s / 60)::bigint as trace_minute,
    value / pow(2, 30) as gpu_memory_gib
from {{ source('genai', 'pod_gpu_memory_used_bytes') }}
