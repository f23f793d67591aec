{{ config(materialized='incremental', meta={'slice_by': 'shard'}) }}

-- Step -1 only wraps the job. The other steps and tasks are separate processes, so their use adds up.
with fullest_files as (
    select
        source_partition,
        job_id,
        file_number,
        count(*) over (partition by source_partition, job_id) as files
    from {{ ref('stg_supercloud__cpu_minutes') }}
    group by source_partition, job_id, file_number
    qualify row_number() over (partition by source_partition, job_id order by sum(samples) desc, file_number asc) = 1
),

minutes as (
    select
        source_partition,
        job_id,
        series.utc_minute,
        fullest_files.files,
        sum(series.cpu_cores_used) as cpu_cores_used,
        sum(series.peak_rss_gib) as peak_rss_gib,
        sum(series.read_mb) as read_mb,
        sum(series.written_mb) as written_mb
    from {{ ref('stg_supercloud__cpu_minutes') }} as series
    inner join fullest_files using (source_partition, job_id, file_number)
    where series.step is distinct from '-1'
    group by all
),

-- The series' zone is unchecked, so time only chooses among jobs that share an id.
job_minutes as (
    select
        minutes.*,
        log.job_key,
        minutes.utc_minute - {{ trace_minute('log.started_at') }} as job_minute
    from minutes
    inner join {{ ref('int_supercloud__log') }} as log using (job_id)
    qualify row_number() over (
        partition by minutes.source_partition, minutes.job_id, minutes.utc_minute
        order by greatest(-job_minute, minutes.utc_minute - {{ trace_minute('log.ended_at') }}), log.job_key
    ) = 1
)

select
    'supercloud' as source,
    job_key,
    max(files) as files,
    count(*) as cpu_minutes,
    min(job_minute) as start_gap_minutes,
    avg(cpu_cores_used) as mean_cpu_cores_used,
    max(peak_rss_gib) as peak_rss_gib,
    sum(read_mb) as read_mb,
    sum(written_mb) as written_mb,
    source_partition
from job_minutes
group by job_key, source_partition
