select
    cluster,
    line,
    date as day,
    total as gpus,
    vc_names as virtual_clusters,
    vc_gpus as virtual_cluster_gpus
from {{ source('helios', 'cluster_gpu_number') }}
