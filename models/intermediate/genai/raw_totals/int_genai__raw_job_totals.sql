with samples as (
    select distinct
        container_ip,
        timestamp_anon - 1662858720 as sample_s
    from {{ source('genai', 'pod_gpu_duty_cycle') }}
),

-- A sample with no other in the ten minutes before it opens a span, and one with none after it closes one.
edges as (
    select
        container_ip as job_id,
        sample_s,
        count(*) over (pod range between 600 preceding and current row) = 1 as opens,
        count(*) over (pod range between current row and 600 following) = 1 as closes
    from samples
    window pod as (partition by container_ip order by sample_s)
),

spans as (
    select
        job_id,
        min(if(closes, sample_s, null)) over (partition by job_id order by sample_s desc) as last_sample_s,
        if(last_sample_s < 81480, 'unknown', 'unfinished') as status,
        floor(sample_s / 60) * 60 as start_s,
        floor(last_sample_s / 60) * 60 + 60 as end_s,
        null::double as wait_s,
        1 as gpus,
        end_s - start_s as gpu_seconds
    from edges
    where opens or closes
    qualify opens
),

jobs as (
    select
        job_id,
        arg_max(spans.status, spans.start_s) as status,
        null::double as submit_s,
        min(spans.start_s) as start_s,
        null::double as wait_s,
        sum(spans.gpu_seconds) as run_s,
        1 as gpus,
        sum(spans.gpu_seconds) as gpu_seconds
    from spans
    group by job_id
)

select
    'genai' as source,
    'genai' as cluster,
    {{ sum_jobs() }}
from jobs
union all by name
select
    'genai' as source,
    'genai' as cluster,
    {{ sum_spans() }}
from spans
