with published (figure, published, citation) as (
    values
    ('Total: jobs', 880740, 'The trace README'),
    ('Total: gpu_jobs', 470497, 'The trace README'),
    ('Kalos: jobs', 62413, 'cluster_summary.csv in AcmeTrace'),
    ('Kalos: gpu_jobs', 19907, 'cluster_summary.csv in AcmeTrace'),
    ('Kalos: mean_gpus', 26.77, 'cluster_summary.csv in AcmeTrace'),
    ('Kalos: mean_wait_s', 214.179, 'cluster_summary.csv in AcmeTrace'),
    ('Kalos: completed_gpu_seconds', 1655502814, 'Reported by readers of the full trace'),
    ('Kalos: cancelled_gpu_seconds', 3207237382, 'Reported by readers of the full trace'),
    ('Kalos: failed_gpu_seconds', 329916198, 'Reported by readers of the full trace'),
    -- The publisher's own GPU time includes the wait, so ours is counted that way for these three.
    ('Kalos: completed_gpu_seconds_with_wait', 1667685146, 'cluster_summary.csv in AcmeTrace'),
    ('Kalos: cancelled_gpu_seconds_with_wait', 3239202064, 'cluster_summary.csv in AcmeTrace'),
    ('Kalos: failed_gpu_seconds_with_wait', 426292851, 'cluster_summary.csv in AcmeTrace')
),

ours as (
    select
        coalesce(cluster, 'Total') as cluster,
        count(*) as jobs,
        count(*) filter (gpus > 0) as gpu_jobs,
        avg(gpus) filter (gpus > 0) as mean_gpus,
        {% for status in ['completed', 'cancelled', 'failed'] %}
            sum(gpu_seconds) filter (status = '{{ status }}') as {{ status }}_gpu_seconds,
            sum(gpu_seconds + gpus * wait_s) filter (status = '{{ status }}') as {{ status }}_gpu_seconds_with_wait,
        {% endfor %}
        avg(wait_s) filter (gpus > 0) as mean_wait_s
    from {{ this_slice('jobs') }}
    where source = 'acme'
    group by rollup(cluster)
),

our_values as (
    unpivot (select * from ours) on columns(* exclude (cluster))::double into name measure value ours
)

select
    'acme' as source,
    published.*,
    our_values.ours,
    0.0051 as tolerance
from published
left join our_values on published.figure = our_values.cluster || ': ' || our_values.measure
