-- The published list has wrong GPU counts, and so have some machines' telemetry rows.
select
    source,
    'philly' as cluster,
    machine_id,
    greatest(listed_gpus, observed_gpus, gpus_seen_in_jobs) as gpus
from {{ ref('philly_machines') }}
where machine_id in (select listed.machine_id from {{ ref('stg_philly__cluster_machine_list') }} as listed)
