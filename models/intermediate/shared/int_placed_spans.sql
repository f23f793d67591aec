{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- Each span that ran, on each of its machines.
select
    spans.cluster,
    spans.job_id,
    spans.source_partition,
    spans.account,
    spans.virtual_cluster,
    spans.qos,
    {{ clock_time('spans.started_at', 'coalesce(placements.start_offset_s, spans.start_offset_s)') }} as started_at,
    {{ clock_time('spans.ended_at', 'coalesce(placements.end_offset_s, spans.end_offset_s)') }} as ended_at,
    spans.started_at is not null as has_dates,
    placements.* exclude (may_have_readings, has_parts_of_cards, cards, start_offset_s, end_offset_s),
    placements.gpus > 0 or placements.has_parts_of_cards is true as holds_gpus,
    if(placements.has_parts_of_cards, placements.cards, placements.gpus) as cards,
    -- A shard counts as no GPU, so its idle time is measured in cards.
    if(placements.gpus > 0, placements.gpus, placements.cards) as sharing_gpus
from {{ ref('int_placements') }} as placements
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
where
    spans.run_s > 0
    and spans.start_offset_s is not null
    and (placements.gpus > 0 or placements.has_parts_of_cards or placements.may_have_readings)
    and coalesce(placements.end_offset_s > placements.start_offset_s, true)
