{{ config(meta={'slice_by': 'job_group'}) }}

with records as (
    select
        *,
        replace(lower(alloc_tres), ' ', '') as tres,
        regexp_extract(upper(state), '^[A-Z_]*') as state_name,
        regexp_extract(tres, '(?:^|,)gres/gpu=([^,]+)', 1) as generic_gpus,
        regexp_extract_all(tres, '(?:^|,)gres/gpu:[^=,]+=([^,]+)', 1) as typed_gpus,
        regexp_extract_all(tres, '(?:^|,)gres/gpu:([^=,]+)=', 1) as gpu_types,
        replace(lower(req_tres), ' ', '') as request,
        regexp_extract(request, '(?:^|,)gres/gpu=([^,]+)', 1) as generic_request,
        regexp_extract_all(request, '(?:^|,)gres/gpu:[^=,]+=([^,]+)', 1) as typed_requests,
        regexp_extract_all(request, '(?:^|,)gres/gpu:([^=,]+)=', 1) as requested_types,
        regexp_extract(request, '(?:^|,)cpu=([^,]+)', 1) as requested_cpus,
        regexp_extract(request, '(?:^|,)mem=([^,]+)', 1) as requested_memory,
        regexp_extract(tres, '(?:^|,)billing=([^,]+)', 1) as billed,
        regexp_extract(tres, '(?:^|,)cpu=([^,]+)', 1) as cpus,
        regexp_extract(tres, '(?:^|,)mem=([^,]+)', 1) as memory,
        -- Slurm may print a start for a job that is still waiting, or was cancelled while it waited.
        -- A federated job that ran on another cluster leaves a REVOKED record here.
        start_utc is not null and state_name not in ('PENDING', 'REVOKED') and coalesce(len(nodes) > 0, true)
            as has_started,
        list_transform(typed_gpus, lambda amount: {{ tres_amount('amount') }}) as typed_counts,  -- noqa: PRS, LT01
        list_transform(typed_requests, lambda amount: {{ tres_amount('amount') }}) as requested_counts  -- noqa: PRS
    from {{ source('slurm', 'sacct') }}
    where not is_step
)

select
    cluster,
    revision,
    file_number,
    line,
    time_zone,
    job_id_raw as job_id,
    job_id as shown_job_id,
    "user" as user_id,
    "partition" as virtual_cluster,
    state as source_status,
    state_name,
    submit as printed_submit,
    submit_utc as submitted_at,
    if(has_started, start_utc, null) as started_at,
    coalesce(end_utc, started_at + to_seconds(elapsed_raw)) as ended_at,
    elapsed_raw as elapsed_s,
    round(coalesce({{ tres_amount('generic_gpus') }}, list_sum(typed_counts), 0)) as gpus,
    nullif(array_to_string(list_sort(gpu_types), '+'), '') as gpu_model,
    coalesce(try_cast({{ tres_amount('cpus') }} as integer), ncpus) as cpu_cores,
    {{ tres_amount('memory', bare_power=2) }} / pow(1024, 3) as memory_gib,
    if(node_list = '(unknown)', null, nodes) as machines,
    coalesce(len(machines), nnodes)::integer as node_count,
    end_utc is not null as has_stated_end,
    may_be_cut is true as may_be_cut,
    account,
    qos,
    time_limit_s::double as time_limit_s,
    nullif(regexp_extract(job_id, '^(\d+)_', 1), '') as array_job_id,
    eligible_utc as eligible_at,
    try_cast(regexp_extract(exit_code, '^(\d+):', 1) as integer) as exit_code,
    try_cast(regexp_extract(records.exit_code, '^\d+:(\d+)', 1) as integer) as exit_signal,
    case
        when regexp_matches(gpu_model, {{ mig_pattern() }}) then 'mig'
        when contains(tres, 'gres/shard') then 'shard'
        when contains(tres, 'gres/mps') then 'mps'
    end as gpu_sharing,
    if(
        gpu_sharing in ('shard', 'mps'),
        {{ tres_amount("regexp_extract(tres, 'gres/(?:shard|mps)(?::[^=,]+)?=([^,]+)', 1)") }},
        null
    ) as card_parts,
    -- The count of each model, kept only where one model does not have all the GPUs.
    if(len(gpu_types) > 1 or typed_counts[1] < gpus, list_zip(gpu_types, typed_counts), null)::struct(
        gpu_model varchar, gpus double
    )[] as gpus_by_model,
    if(request is null, null, round(coalesce({{ tres_amount('generic_request') }}, list_sum(requested_counts), 0)))
        as requested_gpus,
    if(len(requested_types) > 0, list_sort(requested_types), null) as requested_gpu_models,
    {{ tres_amount('requested_cpus') }} as requested_cpu_cores,
    {{ tres_amount('requested_memory', bare_power=2) }} / pow(1024, 3) as requested_memory_gib,
    {{ tres_amount('billed') }} as billing,
    source_partition
from records
