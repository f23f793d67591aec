with published (
    cluster, jobs, gpu_jobs, mean_gpus, mean_run_s, median_run_s, mean_wait_s,
    completed_gpu_seconds, cancelled_gpu_seconds, failed_gpu_seconds
) as (
    values
    ('Venus', 246708, 125303, 6.736, 13040.598, 204, 1253.288, 6373315670, 4920266598, 1052030340),
    ('Earth', 872886, 427148, 2.101, 5130.609, 234, 319.483, 5713038873, 4793853520, 932310362),
    ('Saturn', 1753078, 698896, 4.010, 5252.927, 124, 611.561, 14375709962, 10733792235, 2542859066),
    ('Uranus', 490309, 329117, 4.038, 9163.725, 280, 1949.182, 13532231815, 10267196772, 2761134934),
    ('Total', 3362981, 1580464, 3.716, 6651.681, 206, 862.047, 39994296320, 30715109125, 7288334702)
),

ours as (
    select
        coalesce(cluster, 'Total') as cluster,
        count(*) as jobs,
        count(*) filter (gpus > 0) as gpu_jobs,
        avg(gpus) filter (gpus > 0) as mean_gpus,
        avg(run_s) filter (gpus > 0) as mean_run_s,
        median(run_s) filter (gpus > 0) as median_run_s,
        avg(wait_s) filter (gpus > 0) as mean_wait_s,
        sum(gpu_seconds) filter (status = 'completed') as completed_gpu_seconds,
        sum(gpu_seconds) filter (status = 'cancelled') as cancelled_gpu_seconds,
        -- The paper counts timeouts and node failures as failed.
        sum(gpu_seconds) filter (status in ('failed', 'timeout', 'node_failed')) as failed_gpu_seconds
    from {{ this_slice('jobs') }}
    where source = 'helios'
    group by rollup(cluster)
),

published_values as (
    unpivot (select * from published) on columns(* exclude (cluster))::double into name measure value published
),

our_values as (
    unpivot (select * from ours) on columns(* exclude (cluster))::double into name measure value ours
)

select
    'helios' as source,
    cluster || ': ' || measure as figure,
    published,
    ours,
    0.00051 as tolerance,
    'Hu et al., SC 2021; helios_cluster_summary.csv in HeliosArtifact' as citation
from published_values
left join our_values using (cluster, measure)
union all by name
{{ paper_tables(
    'helios',
    replay=[
        ('Venus', 'fifo', 64702, 52933, 15336), ('Venus', 'sjf', 21095, 9325, 8353),
        ('Venus', 'qssf', 18349, 6580, 3713),
        ('Earth', 'fifo', 19754, 13699, none), ('Earth', 'sjf', 6892, 837, none), ('Earth', 'qssf', 6732, 677, none),
        ('Saturn', 'fifo', 55984, 50202, none), ('Saturn', 'sjf', 8501, 2719, none),
        ('Saturn', 'qssf', 8581, 2798, none),
        ('Uranus', 'fifo', 19758, 8394, none), ('Uranus', 'sjf', 13226, 1861, none),
        ('Uranus', 'qssf', 13123, 1759, none)
    ],
    sleep=[
        ('Venus', 5.0, 1.1, 92.7, 96.2), ('Earth', 20.5, 1.3, 82.1, 95.1), ('Saturn', 20.0, 2.0, 90.2, 97.6),
        ('Uranus', 34.0, 2.6, 83.8, 96.4)
    ]
) }}
