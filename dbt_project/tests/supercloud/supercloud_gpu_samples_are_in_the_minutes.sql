{{ config(meta={
    'dagster': {'ref': {'name': 'int_supercloud__gpu_files'}}, 'slice_by': 'source',
    'expects': 'every summarised GPU sample in the minutes of a file'
}) }}

with files as (
    select sum(samples) as in_minutes from {{ ref('int_supercloud__gpu_files') }}
),

loads as (
    select sum(rows_summarised) as summarised
    from {{ source('audit', 'loads') }}
    where source = 'supercloud' and table_name = 'gpu'
)

select *
from files
cross join loads
where coalesce(files.in_minutes, 0) != coalesce(loads.summarised, 0)
