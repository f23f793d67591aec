select
    source,
    job_key,
    1 as span_number,
    fsum(gpus * (end_offset_s - start_offset_s)) / 3600 as observed_gpu_hours,
    fsum(if(summed_util_pct = 0, gpus * (end_offset_s - start_offset_s), 0)) / 3600 as idle_gpu_hours,
    -- A reading is the sum over the instance's GPUs, so it needs no weight for their number.
    fsum(summed_util_pct * (end_offset_s - start_offset_s)) / 3600 as util_gpu_hours
from {{ ref('int_pai__instances') }}
where is_usable and gpus > 0 and summed_util_pct is not null
group by source, job_key
