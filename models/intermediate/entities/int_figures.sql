-- One row for each figure that a paper or publisher states.
select
    null::varchar as source,
    null::varchar as figure,
    null::double as published,
    null::double as ours,
    null::double as tolerance,  -- the largest gap that is a match
    null::boolean as needs_study,  -- whether `ours` is NULL until `build --studies` has run
    null::varchar as citation
where false
{{ union_sources('figures') }}
