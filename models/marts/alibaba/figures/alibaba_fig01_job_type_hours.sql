select
    source,
    job_type,
    sum(held) as gpu_hours,
    {{ alibaba_share_pct('gpu_hours', 'sum(sum(held)) over ()') }} as share_pct
from {{ ref('int_alibaba__fig_pod_sums') }}
where day between 109 and 184 and requests_gpu_memory and job_type != 'unknown'
group by source, job_type
