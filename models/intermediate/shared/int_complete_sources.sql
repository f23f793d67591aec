{{ config(materialized='ephemeral') }}

-- A source is complete when each table with a published row count lacks no part and is within 1% of it. The
-- margin lets a miscount show as `differs` where an exact test would hide it as `not_checked`.
with synthetic as (
    select source from {{ source('audit', 'loads') }}
    where is_synthetic
)

select
    source,
    bool_and(status = 'complete' and abs(rows_read - published_rows) <= 0.01 * published_rows)
    and source not in (select synthetic.source from synthetic) as is_complete
from {{ this_slice('coverage') }}
where published_rows is not null
group by source
