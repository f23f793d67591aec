select
    node as machine_id,
    {{ supercloud_time('"time"') }} as read_at,
    (length(user_pid_count) - length(replace(user_pid_count, ':', '')))::integer as users,
    fs_latency,
    load_avg,
    memory_free_inactive_kb / 1048576 as free_memory_gib,
    lustre_rpc_totals as lustre_rpcs
from {{ source('supercloud', 'node_data') }}
