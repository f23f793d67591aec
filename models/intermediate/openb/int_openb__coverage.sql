select
    source,
    table_name,
    'rows of the default list' as unit,
    0 as loaded,
    8152 as published,
    'The loaded list is ' || (facts::json ->> 'resampled') || ', which the publisher made from the default one.'
        as detail
from {{ source('audit', 'loads') }}
where source = 'openb' and table_name = 'pod_list' and json_exists(facts, '$.resampled')
