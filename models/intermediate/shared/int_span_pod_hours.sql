{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- Spans cut at hour boundaries, with what the telemetry saw in each piece.
with pieces as (
    select
        * exclude (gpu_indexes),
        {{ each_hour('started_at', 'ended_at') }} as trace_hour
    from {{ ref('int_placed_spans') }}
)

select
    pieces.source,
    pieces.cluster,
    pieces.job_id,
    pieces.job_key,
    pieces.machine_id,
    pieces.trace_hour,
    if(bool_or(pieces.has_dates), {{ hour_start('pieces.trace_hour') }}, null) as hour_start,
    sum(pieces.gpus * {{ hours_within('pieces.started_at', 'pieces.ended_at', 'pieces.trace_hour') }}) as gpu_hours,
    {{ sum_if_all_known(
        'pieces.cards * ' ~ hours_within('pieces.started_at', 'pieces.ended_at', 'pieces.trace_hour')
    ) }} as card_hours,
    sum(pieces.sharing_gpus * sharing.idle_hours) as shared_idle_gpu_hours,
    sum(telemetry.observed_gpu_hours) as observed_gpu_hours,
    sum(telemetry.idle_gpu_hours) as idle_gpu_hours,
    sum(telemetry.util_gpu_hours) / sum(telemetry.observed_gpu_hours) as gpu_util_pct,
    max(pieces.gpu_model) as gpu_model,
    max(pieces.priority) as priority,
    max(pieces.job_type) as job_type,
    max(pieces.cpu_cores) as cpu_cores,
    max(pieces.memory_gib) as memory_gib,
    max(pieces.source_partition) as source_partition,
    max(pod_memory.gpu_memory_gib) as gpu_memory_gib
from pieces
left join {{ ref('int_observed_hours') }} as telemetry
    on {{ same_hour_on_machine('pieces', 'telemetry') }} and pieces.span_number = telemetry.span_number
left join {{ ref('int_shared_idle') }} as sharing
    on {{ same_hour_on_machine('pieces', 'sharing') }} and pieces.span_number = sharing.span_number
left join {{ ref('int_pod_memory') }} as pod_memory
    on pieces.job_key = pod_memory.job_key and pieces.trace_hour = pod_memory.trace_hour
where pieces.holds_gpus or telemetry.job_key is not null
group by pieces.source, pieces.cluster, pieces.job_id, pieces.job_key, pieces.machine_id, pieces.trace_hour
having bool_or(pieces.sharing_gpus is not null or telemetry.job_key is not null)
