with readings as (
    select
        machine_id,
        read_at,
        avg(load_avg) as load_avg,
        avg(free_memory_gib) as free_memory_gib,
        max(users) as users,
        avg(fs_latency) as fs_latency,
        avg(lustre_rpcs) as lustre_rpcs
    from {{ ref('stg_supercloud__node_data') }}
    where read_at is not null
    group by machine_id, read_at
)

select
    'supercloud' as source,
    machine_id,
    {{ trace_hour('read_at') }} as trace_hour,
    {{ hour_start('trace_hour') }} as hour_start,
    count(*) as readings,
    avg(load_avg) as load_avg,
    max(load_avg) as peak_load_avg,
    avg(free_memory_gib) as free_memory_gib,
    max(users) as peak_users,
    avg(fs_latency) as fs_latency,
    avg(lustre_rpcs) as lustre_rpcs
from readings
group by machine_id, trace_hour
