-- One row for each figure that a paper or publisher states.
with figures as (
    select
        null::varchar as source,
        null::varchar as figure,
        null::double as published,
        null::double as ours,
        null::double as tolerance,  -- the largest gap that is a match
        null::boolean as needs_study,  -- whether `ours` comes from `build --studies`
        null::varchar as citation
    where false
    {{ union_sources('figures') }}
)

select figures.* replace (coalesce(figures.ours, results.ours) as ours)
from figures
left join {{ ref('int_paper_results') }} as results
    on
        figures.source = results.source
        and figures.figure = {{ study_figure('results.cluster', 'results.study', 'results.measure') }}
