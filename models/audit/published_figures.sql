{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

-- A source is complete when each table with a published row count lacks no part and is within 1% of it. The
-- margin lets a miscount show as `differs` where an exact test would hide it as `not_checked`.
with complete_sources as (
    select source
    from {{ this_slice('coverage') }}
    where published_rows is not null
    group by source
    having bool_and(status = 'complete' and abs(rows_read - published_rows) <= 0.01 * published_rows)
    except
    select source from {{ source('audit', 'loads') }}
    where is_synthetic
),

figures as (
    select
        *,
        source in (select complete_sources.source from complete_sources)
        and (ours is not null or needs_study is not true) as is_compared
    from {{ ref('int_figures') }}
    where source in (select loads.source from {{ source('audit', 'loads') }} as loads)
)

select
    source,
    figure,
    published,
    citation,
    if(is_compared, ours, null) as ours,
    case
        when not is_compared then 'not_checked'
        when abs(figures.ours - published) <= coalesce(tolerance, 0) then 'match'
        else 'differs'
    end as status
from figures
