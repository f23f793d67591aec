{{ config(
    materialized='incremental', meta={'slice_by': 'source', 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

with spans as (
    select
        *,
        'utc' as clock
    from {{ ref('int_span_telemetry') }}
    union all by name
    select
        others.*,
        spans.is_last_span,
        spans.run_s,
        spans.gpu_seconds / 3600 as gpu_hours,
        others.idle_machine_minutes / others.observed_machine_minutes as idle_fraction
    from {{ ref('int_other_clocks') }} as others
    inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
)

select
    source,
    clock,
    {{ duration_bucket('run_s') }} as duration_bucket,
    count(*) as jobs,
    sum(gpu_hours) as gpu_hours,
    sum(observed_machine_minutes)::bigint as observed_machine_minutes,
    sum(idle_machine_minutes)::bigint as idle_machine_minutes,
    sum(idle_machine_minutes) / sum(observed_machine_minutes) as idle_fraction,
    avg(idle_fraction) as mean_job_idle_fraction,
    sum(observed_gpu_hours) as observed_gpu_hours,
    sum(idle_gpu_hours) as idle_gpu_hours,
    min(run_s) as shortest_run_s
from spans
-- A span that is inferred from samples is mostly cut by the trace's edges, so its length says little.
where is_last_span and is_inferred is not true
group by all
