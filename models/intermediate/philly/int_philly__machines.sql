-- The published list has wrong GPU counts, so the width of a machine's telemetry rows comes first.
select
    source,
    'philly' as cluster,
    machine_id,
    coalesce(observed_gpus, listed_gpus) as gpus
from {{ ref('philly_machines') }}
where machine_id in (select listed.machine_id from {{ ref('stg_philly__cluster_machine_list') }} as listed)
