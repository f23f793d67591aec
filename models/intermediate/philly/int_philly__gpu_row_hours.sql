{{ config(materialized='table') }}

-- One cheap pass that finds both the machines' widths and any repeated minutes.
select
    'philly' as source,
    machine_id,
    width,
    trace_minute // 60 as trace_hour,
    count(*) as row_count,
    bit_or(1::bigint << (trace_minute % 60)) as minute_bits,
    bit_or(is_pst::bigint << (trace_minute % 60)) as pst_minute_bits
from {{ ref('stg_philly__cluster_gpu_util') }}
group by all
