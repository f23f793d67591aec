with hours as (
    select
        unnest(generate_series(floor(min(submit_offset_s) / 3600)::bigint, floor(max(submit_offset_s) / 3600)::bigint))
            as trace_hour
    from {{ ref('int_pai__jobs') }}
)

select
    machines.source,
    machines.cluster,
    hours.trace_hour,
    sum(machines.gpus) as capacity_gpu_hours
from hours
cross join {{ ref('int_pai__machines') }} as machines
group by all
