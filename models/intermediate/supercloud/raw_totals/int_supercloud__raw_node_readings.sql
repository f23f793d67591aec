{{ config(materialized='incremental', meta={'slice_by': 'shard'}) }}

with readings as (
    select
        source_partition,
        id_job,
        node,
        gpu_index,
        "minute",
        -- When the clocks go back, a reading that is not known to be from the second pass could be from either.
        coalesce(clock_pass = 1, false) as is_unplaced,
        utilization_gpu_pct_mean as util
    from {{ source('supercloud', 'gpu_minutes') }}
),

hours as materialized (
    select
        clock_hour,
        epoch(make_timestamp(clock_hour * 3600000000) at time zone 'America/New_York') as hour_s
    from (select distinct "minute" // 60 as clock_hour from {{ source('supercloud', 'gpu_minutes') }})
),

minutes as (
    select
        readings.* exclude ("minute", util),
        hours.hour_s + 60 * (readings."minute" % 60) as minute_s,
        avg(readings.util) as util
    from readings
    inner join hours on readings."minute" // 60 = hours.clock_hour
    group by all
),

job_nodes as materialized (
    select
        *,
        unnest(list_distinct(regexp_split_to_array(nodelist, '[\[\]''",\s]+'))) as node
    from {{ ref('int_supercloud__raw_jobs') }}
),

matched as (
    select
        *,
        not is_unplaced and minute_s >= start_s and minute_s < end_s as is_held
    from minutes
    inner join job_nodes using (id_job, node)
    where util is not null
)

select
    'supercloud' as source,
    line,
    node,
    count(*) filter (is_held) as observed,
    count(*) filter (is_held and util = 0) as zeros,
    fsum(util) filter (is_held) as util_sum,
    count(*) filter (is_unplaced) as unplaced,
    fsum(abs(util) + 100) filter (is_unplaced) as unplaced_util,
    source_partition
from matched
group by source_partition, line, node
