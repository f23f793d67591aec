{{ config(meta={
    'dagster': {'ref': {'name': 'jobs'}},
    'expects': 'every job id of the exports, and the GPU-seconds of their records'
}) }}

with exported as (
    select count(distinct row(cluster, job_id_raw)) as ids_exported
    from {{ source('slurm', 'sacct') }}
    where not is_step
),

recorded as (
    select fsum(gpus * {{ seconds_between('started_at', 'ended_at') }}) as in_records
    from {{ ref('int_slurm__records') }}
    where ended_at > started_at
),

built as (
    select
        count(distinct row(cluster, job_id)) as ids_built,
        fsum(gpu_seconds) as in_jobs
    from {{ this_slice('jobs') }}
    where source = 'slurm'
)

select *
from exported
cross join recorded
cross join built
where ids_exported != ids_built or {{ totals_differ('in_records', 'in_jobs') }}
