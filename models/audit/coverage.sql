{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

with loads as (
    select
        source,
        table_name,
        sum(rows_read)::bigint as rows_read,
        sum(files)::bigint as files
    from {{ source('audit', 'loads') }}
    group by all
),

measured as (
    select
        declared.source,
        declared.table_name,
        loads.rows_read,
        declared.published_rows,
        notes.detail,
        declared.published_rows is null and declared.published_files is not null as counts_files,
        coalesce(notes.unit, if(counts_files, 'files', 'rows')) as unit,
        coalesce(notes.loaded, if(counts_files, loads.files, loads.rows_read), 0) as loaded,
        if(notes.unit is null, coalesce(declared.published_rows, declared.published_files), notes.published)
            as published
    from {{ source('meta', 'declared_tables') }} as declared
    left join loads using (source, table_name)
    left join {{ ref('int_coverage') }} as notes using (source, table_name)
    where {{ is_current_source('declared.source') }}
)

select
    * exclude (counts_files),
    loaded / nullif(published, 0) as loaded_fraction,
    case
        when rows_read is null then 'missing'
        when loaded_fraction is null then 'loaded'
        when loaded_fraction < if(unit = 'rows', 0.99, 1) then 'partial'
        when loaded_fraction > 1.01 then 'larger'
        else 'complete'
    end as status
from measured
