{{ config(materialized='incremental', meta={'slice_by': 'shard'}) }}

-- File numbers start again in each shard.
with contents as (
    select
        source_partition,
        file_number,
        min(utc_minute) as first_minute,
        sum(samples)::bigint as samples,
        min(utc_offset_minutes) != max(utc_offset_minutes) as changes_clock,
        -- With no step back of its clock, a file that starts in the repeated hour could be from either pass.
        arg_min_null(clock_pass, utc_minute) = 1 and max(clock_pass) = 1 as could_be_an_hour_later
    from {{ ref('stg_supercloud__gpu_minutes') }}
    group by source_partition, file_number
),

files as (
    select
        listed.source_partition,
        listed.file_number,
        listed.file,
        listed.id_job as job_id,
        listed.node as machine_id,
        contents.samples,
        contents.changes_clock,
        contents.could_be_an_hour_later,
        contents.first_minute - {{ trace_minute('log.started_at') }} as late_minutes,
        log.job_key is not null as is_job_in_log,
        list_contains(log.machine_ids, listed.node) as is_node_in_log
    from {{ source('supercloud', 'gpu_files') }} as listed
    left join contents using (source_partition, file_number)
    left join {{ ref('int_supercloud__log') }} as log on listed.id_job = log.job_id
)

-- An id can name several jobs. The file is judged by the one on its node that starts nearest to it.
select
    'supercloud' as source,
    file_number,
    file,
    job_id,
    machine_id,
    coalesce(samples, 0) as samples,
    is_job_in_log,
    is_node_in_log,
    if(could_be_an_hour_later and late_minutes < -30, 60, 0) as first_pass_shift_minutes,
    late_minutes + first_pass_shift_minutes as start_gap_minutes,
    changes_clock,
    source_partition
from files
qualify row_number() over (
    partition by source_partition, file_number order by is_node_in_log desc, abs(start_gap_minutes) asc
) = 1
