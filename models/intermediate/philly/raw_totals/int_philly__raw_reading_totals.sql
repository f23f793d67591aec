-- Joining by the hour as well as the machine spares each reading a comparison with all of that machine's attempts.
with held as (
    select
        row_number() over () as held_number,
        machine_id,
        ceil(epoch(start_time) / 60)::bigint as start_minute,
        ceil(epoch(end_time) / 60)::bigint as end_minute,
        places,
        generate_series(start_minute // 60, end_minute // 60) as utc_hours
    from {{ ref('int_philly__raw_gpus') }}
    where end_time > start_time
),

held_hours as (
    select
        * exclude (utc_hours),
        unnest(utc_hours) as utc_hour
    from held
),

readings as (
    select
        machine_id,
        epoch_ms("time") // 60000 + 60 * (7 + is_pst::integer) as utc_minute,
        utc_minute // 60 as utc_hour,
        gpu_util
    from {{ source('philly', 'cluster_gpu_util') }}
),

matched as (
    select
        held_number,
        utc_hour,
        1::bigint << (utc_minute % 60) as minute_bit,
        len(places) as gpus,
        gpu_util[unnest(places)] as util
    from readings
    inner join held_hours using (machine_id, utc_hour)
    where utc_minute >= start_minute and utc_minute < end_minute
),

hours as (
    select
        count(util) as observed,
        coalesce(sum((util = 0)::integer), 0) as zeros,
        sum(util) as util_sum,
        count(*) - bit_count(bit_or(minute_bit)) * max(gpus) as repeats
    from matched
    group by held_number, utc_hour
)

select
    'philly' as source,
    sum(observed) as observed_gpu_minutes,
    sum(zeros) as idle_gpu_minutes,
    fsum(util_sum) as summed_util_pct,
    sum(repeats) as margin_gpu_minutes,
    fsum(abs(util_sum) + 100 * repeats) filter (repeats > 0) as margin_util_pct
from hours
