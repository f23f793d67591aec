select
    'openb' as source,
    'openb' as cluster,
    * exclude (line)
from {{ ref('stg_openb__node_list') }}
qualify row_number() over (partition by machine_id order by line) = 1
