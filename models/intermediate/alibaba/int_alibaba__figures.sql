with published (job_type, gpu_hours, spans, mean_run_hours) as (
    values
    ('online_inference', 299738718.616, 5054990, 28.847),
    ('training', 117471733.501, 2999580, 4.503),
    ('offline_inference', 116113210.261, 32194936, 1.416),
    ('dev', 19300469.619, 31708, 91.321),
    ('other', 4341391.317, 70130, 3.527),
    ('unknown', 1888512.186, 170977, 4.390)
),

held as (
    select
        job_type,
        fsum(gpu_hours) as gpu_hours
    from {{ ref('alibaba_fleet_hours') }}
    group by job_type
),

by_job_type as (
    select
        job_type,
        unnest(['GPU-hours held', 'rows of the execution summary', 'mean duration in hours']) as measure,
        unnest([published.gpu_hours, published.spans, published.mean_run_hours]::double[]) as published,
        unnest([held.gpu_hours, summary.spans, summary.mean_run_hours]) as ours,
        -- Half a billion terms leave the last digits of a sum to the order of adding.
        unnest([1, 0, 0.00051]::double[]) as tolerance
    from published
    left join held using (job_type)
    left join {{ ref('int_alibaba__summary_totals') }} as summary using (job_type)
),

fleet as (
    select
        sum(capacity_gpu_hours) as gpus,
        sum(listed_servers) as servers
    from {{ ref('alibaba_standby_hours') }}
    group by trace_hour
)

select
    'alibaba' as source,
    job_type || ': ' || measure as figure,
    published,
    ours,
    tolerance,
    'A full scan of cluster-trace-gpu-v2026, as reported by its users' as citation
from by_job_type
union all
select
    'alibaba' as source,
    unnest(['GPUs at the peak', 'servers at the peak']) as figure,
    unnest([155410, 37707]) as published,
    unnest([max(gpus), max(servers)]) as ours,
    0 as tolerance,
    'Li et al., OSDI 2026; alibaba/clusterdata, cluster-trace-gpu-v2026' as citation
from fleet
