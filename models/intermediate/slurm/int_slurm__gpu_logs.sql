{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

with versions as (
    select
        source_partition,
        cluster,
        log_job_id,
        machine_id,
        time_zone,
        max(revision) as revision,
        min(trace_minute) as first_minute,
        max(trace_minute) as last_minute
    from {{ ref('stg_slurm__nvidia_smi') }}
    group by all
),

-- A log that was loaded again in another zone was corrected.
logs as (
    select * from versions
    qualify row_number() over (
        partition by source_partition, cluster, log_job_id, machine_id order by revision desc
    ) = 1
),

-- A file may be named by either id, and Slurm recycles both.
names as (
    select
        source_partition,
        cluster,
        job_key,
        machines,
        started_at,
        ended_at,
        unnest(list_distinct([job_id, shown_job_id])) as log_job_id
    from {{ this_slice('int_slurm__records') }}
    where span_number is not null
),

spans as (
    select
        names.* exclude (machines),
        unnest(names.machines) as machine_id
    from names
    semi join logs using (cluster, log_job_id)
)

select
    'slurm' as source,
    logs.source_partition,
    logs.cluster,
    logs.log_job_id,
    logs.machine_id,
    logs.time_zone,
    spans.job_key,
    bool_or(
        logs.first_minute <= {{ trace_minute('spans.ended_at') }}
        and logs.last_minute >= {{ trace_minute('spans.started_at') }}
    ) as meets_the_job
from logs
left join spans using (source_partition, cluster, log_job_id, machine_id)
group by all
