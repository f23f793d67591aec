{{ config(materialized='table') }}

-- An untyped `gpu` resource would repeat the typed ones. Without the mapping, the release's own ids apply.
with gpu_ids as (
    select
        coalesce(
            list(resource_id) filter (regexp_matches(resource, '^(gres/)?gpu:')),
            list(resource_id) filter (resource in ('gpu', 'gres/gpu')),
            [1001, 1002]
        ) as ids
    from {{ ref('stg_supercloud__tres_mapping') }}
),

log as (
    select
        *,
        row_number() over (partition by job_id order by submitted_at, started_at, line) as id_number
    from {{ ref('stg_supercloud__slurm_log') }}
)

select
    'supercloud' as source,
    'supercloud' as cluster,
    log.job_id,
    {{ job_key("'supercloud'", 'log.job_id', 'log.id_number') }} as job_key,
    log.user_id,
    log.virtual_cluster,
    log.source_status,
    {{ slurm_status('log.state_name') }} as status,
    log.job_type,
    log.exit_code,
    log.exit_signal,
    log.submitted_at,
    log.eligible_at,
    log.time_limit_s,
    log.array_job_id,
    log.started_at,
    log.ended_at,
    log.machine_ids,
    coalesce({{ supercloud_resources('log.allocated_resources', 'gpu_ids.ids') }}, 0) as gpus,
    coalesce(
        {{ supercloud_resources('log.requested_resources', 'gpu_ids.ids') }},
        if(log.requested_resources is null, null, 0)
    ) as requested_gpus,
    {{ supercloud_resources('log.allocated_resources', '[1]') }} as cpu_cores,
    {{ supercloud_resources('log.allocated_resources', '[2]') }} / 1024 as memory_gib
from log
cross join gpu_ids
