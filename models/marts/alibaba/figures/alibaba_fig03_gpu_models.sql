-- The publisher reads days in text order, so day 99 comes after day 184.
with servers as (
    select
        source,
        gpu_family,
        arg_max(gpus, day::varchar) as last_gpus
    from {{ ref('int_alibaba__fig03_server_days') }}
    group by source, gpu_family, machine_id
)

select
    source,
    gpu_family,
    sum(last_gpus) as gpus,
    {{ alibaba_share_pct('gpus', 'sum(sum(last_gpus)) over ()') }} as share_pct
from servers
group by source, gpu_family
