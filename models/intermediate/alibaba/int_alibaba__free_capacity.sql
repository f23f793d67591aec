{{ config(materialized='ephemeral') }}

-- The paper's view of a server: high-priority pods occupy it, and so does standby capacity that nobody borrows.
select
    *,
    trace_hour % 24 as hour,
    greatest(standby_gpu_hours - lp_gpu_hours, 0) as unborrowed_gpus,
    {{ alibaba_exact('greatest(gpus - coalesce(hp_gpu_hours, 0) - unborrowed_gpus, 0)') }} as free_gpus,
    {{ alibaba_exact('greatest(cpu_cores - coalesce(hp_requested_cpu_cores, 0), 0)') }} as free_cpu_cores
from {{ this_slice('alibaba_server_hours') }}
where gpus > 0
