{{ config(materialized='sliced_table', meta={'slice_by': 'telemetry'}) }}

-- Step -1 only wraps the job. The other steps and tasks are separate processes, so their use adds up.
with fullest_files as (
    select
        job_id,
        file_number,
        count(*) over (partition by job_id) as files
    from {{ ref('stg_supercloud__cpu_minutes') }}
    group by job_id, file_number
    qualify row_number() over (partition by job_id order by sum(samples) desc, file_number asc) = 1
),

minutes as (
    select
        job_id,
        series.utc_minute,
        fullest_files.files,
        sum(series.cpu_cores_used) as cpu_cores_used,
        sum(series.peak_rss_gib) as peak_rss_gib,
        sum(series.read_mb) as read_mb,
        sum(series.written_mb) as written_mb
    from {{ ref('stg_supercloud__cpu_minutes') }} as series
    inner join fullest_files using (job_id, file_number)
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
    inner join {{ this_slice('int_supercloud__log') }} as log using (job_id)
    qualify row_number() over (
        partition by minutes.job_id, minutes.utc_minute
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
    {{ current_partition() }} as source_partition
from job_minutes
group by job_key
