{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- Each span that ran, on each of its machines.
select
    spans.cluster,
    spans.job_id,
    {{ clock_time('spans.started_at', 'spans.start_offset_s') }} as started_at,
    {{ clock_time('spans.ended_at', 'spans.end_offset_s') }} as ended_at,
    spans.started_at is not null as has_dates,
    placements.*
from {{ ref('int_placements') }} as placements
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
where spans.run_s > 0 and spans.start_offset_s is not null
