with hours as (
    select
        source,
        job_key,
        span_number,
        machine_id,
        trace_hour,
        observed_gpu_hours,
        idle_gpu_hours,
        util_gpu_hours / observed_gpu_hours as gpu_util_pct,
        source_partition
    from {{ ref('int_observed_hours') }}
),

sharing as (
    select * from {{ ref('int_shared_idle') }}
    where {{ is_current_source() }}
)

select * from hours
union all by name
select
    source,
    job_key,
    span_number,
    machine_id,
    trace_hour,
    idle_hours as shared_idle_hours,
    idle_minute_bits as shared_idle_minute_bits
from sharing
