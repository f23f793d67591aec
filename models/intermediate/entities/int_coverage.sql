-- What a source knows of a table's coverage, where counting its rows is not enough.
select
    null::varchar as source,
    null::varchar as table_name,
    null::varchar as unit,
    null::bigint as loaded,
    null::bigint as published,
    null::varchar as detail
where false
{{ union_sources('coverage') }}
