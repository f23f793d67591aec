select
    'genai' as source,
    {{ job_key("'genai'", 'job_id') }} as job_key,
    trace_minute // 60 as trace_hour,
    avg(gpu_memory_gib) as gpu_memory_gib
from {{ ref('stg_genai__pod_gpu_memory_used_bytes') }}
group by job_id, trace_hour
