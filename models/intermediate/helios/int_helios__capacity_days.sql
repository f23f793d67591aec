select * exclude (line)
from {{ ref('stg_helios__cluster_gpu_number') }}
qualify row_number() over (partition by cluster, day order by line desc) = 1
