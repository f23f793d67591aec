{{ config(materialized='table') }}

with samples as (
    select
        *,
        coalesce(offset_s - lag(offset_s) over (partition by job_id order by offset_s) > 600, true) as is_first
    from {{ ref('stg_genai__pod_gpu_duty_cycle') }}
),

numbered as (
    select
        *,
        (sum(is_first::integer) over (partition by job_id order by offset_s))::integer as span_number
    from samples
)

-- The trace's last sample is at 82,080 s. A span within ten minutes of either edge may go on beyond it.
select
    'genai' as source,
    'genai' as cluster,
    job_id,
    {{ job_key("'genai'", 'job_id') }} as job_key,
    span_number,
    60 * min(trace_minute) as start_offset_s,
    60 * max(trace_minute) + 60 as end_offset_s,
    1 as gpus,
    {{ censoring('min(offset_s) <= 600', 'max(offset_s) >= 81480') }} as censored,
    if(max(offset_s) >= 81480, 'unfinished', 'unknown') as status,
    true as is_inferred
from numbered
group by job_id, span_number
