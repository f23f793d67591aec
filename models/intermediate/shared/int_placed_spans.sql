{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- Each span that ran, on each of its machines.
select
    spans.cluster,
    spans.job_id,
    spans.source_partition,
    spans.account,
    spans.virtual_cluster,
    {{ clock_time('spans.started_at', 'coalesce(placements.start_offset_s, spans.start_offset_s)') }} as started_at,
    {{ clock_time('spans.ended_at', 'coalesce(placements.end_offset_s, spans.end_offset_s)') }} as ended_at,
    spans.started_at is not null as has_dates,
    placements.* exclude (may_have_readings, start_offset_s, end_offset_s)
from {{ ref('int_placements') }} as placements
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
where
    spans.run_s > 0
    and spans.start_offset_s is not null
    and (placements.gpus > 0 or placements.may_have_readings)
    and coalesce(placements.end_offset_s > placements.start_offset_s, true)
