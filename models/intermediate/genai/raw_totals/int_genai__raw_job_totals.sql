with samples as (
    select distinct
        container_ip,
        timestamp_anon - 1662858720 as sample_s
    from {{ source('genai', 'pod_gpu_duty_cycle') }}
),

-- A sample with no other in the ten minutes before it opens a span, and one with none after it closes one.
edges as (
    select
        container_ip,
        floor(sample_s / 60) * 60 as minute_s,
        count(*) over (pod range between 600 preceding and current row) = 1 as opens,
        count(*) over (pod range between current row and 600 following) = 1 as closes
    from samples
    window pod as (partition by container_ip order by sample_s)
)

select
    'genai' as source,
    'genai' as cluster,
    count(distinct container_ip) as jobs,
    count(*) filter (opens) as spans,
    sum(minute_s + 60) filter (closes) - sum(minute_s) filter (opens) as gpu_seconds,
    min(minute_s) as first_start_s,
    avg(minute_s) filter (opens) as mean_start_s,
    max(minute_s) + 60 as last_end_s
from edges
