with counts as (
    select
        source,
        job_type,
        upper_edge as cpu_cores_per_gpu,
        sum(pod_rows)::bigint as pod_rows
    from {{ ref('int_alibaba__fig_pod_histograms') }}
    where measure = 'cpu_cores_per_gpu'
    group by all
)

select
    *,
    sum(pod_rows) over (partition by job_type order by cpu_cores_per_gpu)
    / sum(pod_rows) over (partition by job_type) as cumulative_fraction
from counts
