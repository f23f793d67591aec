{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

with complete_sources as (
    select source from {{ ref('int_complete_sources') }}
    where is_complete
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
