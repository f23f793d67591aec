{{ config(materialized='ephemeral', meta={'only_with': ['placements']}) }}

-- Each span that ran, on each of its machines.
select
    spans.cluster,
    spans.job_id,
    spans.started_at,
    spans.ended_at,
    placements.*
from {{ ref('int_placements') }} as placements
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
where spans.run_s > 0 and spans.started_at is not null
