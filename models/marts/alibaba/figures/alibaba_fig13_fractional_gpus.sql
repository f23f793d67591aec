with hours as (
    select
        source,
        sum(if(is_fraction, pod_rows, 0)) / sum(pod_rows) as of_pods,
        sum(if(is_fraction, requested, 0)) / sum(requested) as of_requests
    from {{ ref('int_alibaba__fig_pod_sums') }}
    where {{ alibaba_in_week() }} and hour % 2 = 0 and requests_gpus and priority = 'HP'
    group by source, day, hour
)

select
    source,
    avg(of_pods) as pod_fraction,
    avg(of_requests) as requested_gpu_fraction
from hours
group by source
