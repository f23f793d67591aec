select
    line,
    id_job as job_id,
    id_user as user_id,
    "partition" as virtual_cluster,
    state::varchar as source_status,
    [
        'PENDING', 'RUNNING', 'SUSPENDED', 'COMPLETED', 'CANCELLED', 'FAILED', 'TIMEOUT', 'NODE_FAIL', 'PREEMPTED',
        'BOOT_FAIL', 'DEADLINE', 'OUT_OF_MEMORY'
    ][(state & 255) + 1] as state_name,
    job_type,
    -- The log has the script's wait status: the exit code in the second byte, and the signal in the first.
    (exit_code & 127)::integer as exit_signal,
    ((exit_code >> 8) & 255)::integer as exit_code,
    if(id_array_task < 4294967294, id_array_job, null) as array_job_id,
    if(id_array_task < 4294967294, id_array_task, null) as array_task,
    nullif(constraints, '\N') as node_features,
    if(timelimit < 4294967294, timelimit * 60.0, null)::double as time_limit_s,
    if(mem_req >> 63 = 1, mem_req - 9223372036854775808, null)::double as requested_mib_per_cpu,
    if(mem_req >> 63 = 0, mem_req, null)::double as requested_mib_per_node,
    list_sort(list_distinct(regexp_extract_all(
        regexp_replace(nodelist, '(?i)^\W*(none( assigned)?|null|N)\W*$', ''), '[^\[\]''",\s]+'
    ))) as machine_ids,
    tres_alloc as allocated_resources,
    tres_req as requested_resources,
    {{ supercloud_time('time_submit') }} as submitted_at,
    {{ supercloud_time('time_eligible') }} as eligible_at,
    {{ supercloud_time('time_start') }} as started_at,
    {{ supercloud_time('time_end') }} as ended_at
from {{ source('supercloud', 'slurm_log') }}
