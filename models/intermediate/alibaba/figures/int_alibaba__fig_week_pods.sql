select
    day,
    hour,
    job_type,
    coalesce(is_ready, false) as is_ready,
    ceil(coalesce(requested_cpu_cores, 0) / ceil(requested_gpus)) as cpu_cores_per_gpu,
    cpu_util_fraction,
    memory_util_fraction,
    summed_gpu_util_pct / (100 * requested_gpus) as gpu_util_fraction,
    gpu_memory_gib
from {{ ref('stg_alibaba__pod_hourly') }}
where {{ alibaba_in_week() }} and requested_gpus > 0 and job_type in {{ alibaba_job_types() }}
