with counts as (
    select
        source,
        measure,
        job_type,
        upper_edge,
        sum(pod_rows)::bigint as pod_rows,
        sum(value_sum) as value_sum
    from {{ ref('int_alibaba__fig_pod_histograms') }}
    where measure != 'cpu_cores_per_gpu'
    group by all
)

select
    *,
    sum(pod_rows) over (partition by measure, job_type order by upper_edge)
    / sum(pod_rows) over (partition by measure, job_type) as cumulative_fraction
from counts
