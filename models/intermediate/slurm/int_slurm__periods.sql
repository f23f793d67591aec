{{ config(materialized='table') }}

-- An export has the jobs that were alive in its period, so that period runs from about the first end to the last
-- submission. Outside it the export has some long jobs only.
with exports as (
    select
        cluster,
        {{ trace_hour('least(coalesce(min(ended_at), min(submitted_at)), max(submitted_at))') }} as first_hour,
        {{ trace_hour('greatest(min(ended_at), max(submitted_at))') }} as last_hour
    from {{ ref('stg_slurm__sacct') }}
    group by cluster, revision, file_number
)

-- Between exports the periods are widened to whole days, so that the night between two daily exports is covered.
select
    'slurm' as source,
    cluster,
    greatest(exports.first_hour // 24 * 24, min(exports.first_hour) over (partition by cluster)) as first_hour,
    least(exports.last_hour // 24 * 24 + 23, max(exports.last_hour) over (partition by cluster)) as last_hour,
    true as has_dates
from exports
