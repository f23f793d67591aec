select
    source,
    cluster,
    job_id,
    job_key,
    if(start_offset_s is null, null, 1) as span_number,
    cpu_cores,
    memory_gib,
    gpu_models,
    gpu_models is null as accepts_any_gpu_model
from {{ ref('int_openb__pods') }}
