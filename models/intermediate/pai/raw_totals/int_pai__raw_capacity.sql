with machines as (
    select arg_min_null(cap_gpu, line) as gpus
    from {{ source('pai', 'machine_spec') }}
    group by machine
)

select
    'pai' as source,
    'pai' as cluster,
    unnest(range(floor(min(start_time) / 3600)::bigint, floor(max(start_time) / 3600)::bigint + 1)) as trace_hour,
    (select sum(machines.gpus) from machines) as gpus
from {{ source('pai', 'job_table') }}
where start_time > 0
