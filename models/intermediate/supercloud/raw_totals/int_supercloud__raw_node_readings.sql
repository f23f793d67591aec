{{ config(materialized='incremental', meta={'slice_by': 'telemetry'}) }}

with readings as (
    select
        source_partition,
        id_job,
        node,
        gpu_index,
        epoch(make_timestamp("minute" * 60000000) at time zone 'America/New_York') as minute_s,
        -- When the clocks go back, a reading that is not known to be from the second pass could be from either.
        coalesce(clock_pass = 1, false) as is_unplaced,
        avg(utilization_gpu_pct_mean) as util
    from {{ source('supercloud', 'gpu_minutes') }}
    group by all
),

matched as (
    select
        *,
        not is_unplaced and minute_s >= start_s and minute_s < end_s as is_held
    from readings
    inner join {{ ref('int_supercloud__raw_jobs') }} using (id_job)
    where list_contains(regexp_split_to_array(nodelist, '[\[\]''",\s]+'), node) and util is not null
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
