{{ config(
    materialized='incremental',
    meta={'slice_by': ['day', 'shard', 'job_group'], 'only_with': ['machine_readings', 'gpu_minutes']}
) }}

-- The idle rule, for every source with readings by the minute. The 60 minutes of an hour are the bits of one
-- integer: minute 0 is worth 1, minute 1 is worth 2, minute 2 is worth 4, and so on. Nothing downstream then has to
-- read or sort the readings again.
--
-- An example, which is also the first unit test. A span holds two GPUs from 00:00:30 to 00:04:30.
--
--   minute            0    1    2    3    4
--   held              .    x    x    x    x    held_bits = 30. Minute 0 began before the span did.
--   GPU 0 reads      90    0    0    0    0
--   GPU 1 reads      90    0   40    -    0    It has no reading in minute 3.
--   observed          .    x    x    x    x    observed_minute_bits = 30. One reading is enough.
--   idle              .    x    .    .    x    idle_minute_bits = 18. Every held GPU must read exactly 0.
--
-- That makes 7 observed GPU-minutes, and 6 of them are idle. The span ends halfway through minute 4, so in GPU-hours
-- its two readings weigh half a minute each: 6/60 are observed and 5/60 are idle.
with span_hours as materialized (
    select * from {{ ref('int_span_hours') }}
),

held_gpus as (
    select
        * exclude (gpu_indexes),
        len(gpu_indexes) as gpus,
        unnest(gpu_indexes) as gpu_index
    from span_hours
),

file_readings as materialized (
    select
        coalesce(source_partition, 'all') as source_partition,
        job_key,
        machine_id,
        coalesce(gpu_slot, gpu_index) as gpu_index,
        trace_minute // 60 as trace_hour,
        if(gpu_util_pct is null, 0, 1::bigint << (trace_minute % 60)) as observed_bits,
        if(gpu_util_pct != 0, observed_bits, 0) as active_bits,
        gpu_util_pct as util_sum,
        power_w,
        coalesce(span_number, 0) as file_span,
        held_gpus
    from {{ ref('int_gpu_minutes') }}
),

-- The GPUs held on a node are those in the job's file for it, unless more are known to be.
files as (
    select
        source_partition,
        job_key,
        machine_id,
        file_span,
        greatest(count(distinct gpu_index), max(held_gpus)) as gpus
    from file_readings
    group by source_partition, job_key, machine_id, file_span
),

-- Left to itself, DuckDB may join every reading to every file of its shard before it looks at the job.
file_hours as materialized (
    select
        span_hours.*,
        files.source_partition,
        files.file_span,
        files.gpus
    from span_hours
    inner join files
        on span_hours.job_key = files.job_key and span_hours.machine_id is not distinct from files.machine_id
    where files.file_span in (0, span_hours.span_number)
),

matches as (
    select * from {{ this_slice('int_machine_gpu_hours') }}
    inner join held_gpus using (source, cluster, machine_id, trace_hour, gpu_index)
    union all by name
    select
        file_readings.* exclude (source_partition, job_key, machine_id, trace_hour, file_span, held_gpus),
        file_hours.*
    from file_readings
    inner join file_hours
        on
            {{ same_hour_on_machine('file_readings', 'file_hours') }}
            and file_readings.source_partition = file_hours.source_partition
            and file_readings.file_span = file_hours.file_span
)

{{ count_idle_minutes('matches', 'power_w') }}
