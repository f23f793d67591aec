with samples as (
    select * from {{ ref('stg_genai__pod_gpu_duty_cycle') }}
    union all by name
    select * from {{ ref('stg_genai__pod_gpu_memory_used_bytes') }}
)

select
    'genai' as source,
    {{ job_key("'genai'", 'job_id') }} as job_key,
    0 as gpu_index,
    trace_minute,
    avg(gpu_util_pct) as gpu_util_pct,
    avg(gpu_memory_gib) as gpu_memory_gib
from samples
group by job_id, trace_minute
having count(samples.gpu_util_pct) > 0
