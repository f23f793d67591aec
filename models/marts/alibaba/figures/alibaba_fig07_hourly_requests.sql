select
    source,
    day,
    hour,
    job_type,
    sum(util_sum) / nullif(sum(readings), 0) / 100 as mean_gpu_util_fraction,
    sum(requested) as requested_gpus,
    sum(readings)::bigint as observed_pod_rows
from {{ ref('int_alibaba__fig_pod_sums') }}
where
    {{ alibaba_in_week() }} and requests_gpus and priority = 'HP' and is_serving
    and job_type in {{ alibaba_job_types() }}
group by source, day, hour, job_type
