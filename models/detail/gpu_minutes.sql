with readings as (
    select
        *,
        trace_minute // 60 as trace_hour
    from {{ ref('int_span_readings') }}
)

select
    spans.source,
    spans.cluster,
    spans.job_id,
    readings.job_key,
    readings.span_number,
    readings.machine_id,
    readings.gpu_index::integer as gpu_index,
    readings.trace_minute,
    if(spans.started_at is null, null, make_timestamp(readings.trace_minute * 60000000)) as minute_start,
    readings.gpu_util_pct,
    readings.gpu_memory_gib,
    readings.power_w
from readings
inner join {{ ref('job_spans') }} as spans using (source, job_key, span_number)
-- Of two shards that hold the same hour of a job, only one counts.
semi join {{ ref('int_observed_hours') }} as hours
    on
        {{ same_hour_on_machine('readings', 'hours') }}
        and readings.span_number = hours.span_number
        and readings.source_partition = hours.source_partition
