select
    'pai' as source,
    'pai' as cluster,
    * exclude (line)
from {{ ref('stg_pai__machine_spec') }}
qualify row_number() over (partition by machine_id order by line) = 1
