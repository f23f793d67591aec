with listed as (
    select * exclude (line)
    from {{ ref('stg_philly__cluster_machine_list') }}
    qualify row_number() over (partition by machine_id order by line desc) = 1
),

used as (
    select
        machine_id,
        max(list_max(gpu_indexes)) + 1 as gpus_seen_in_jobs
    from {{ ref('int_philly__placements') }}
    group by machine_id
)

select
    'philly' as source,
    machine_id,
    listed.listed_gpus,
    widths.observed_gpus,
    used.gpus_seen_in_jobs,
    listed.listed_gpu_memory_gb
from listed
full join {{ ref('int_philly__machine_widths') }} as widths using (machine_id)
full join used using (machine_id)
