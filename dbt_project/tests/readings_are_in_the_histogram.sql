{{ config(meta={
    'dagster': {'ref': {'name': 'gpu_util_histogram'}},
    'expects': 'the readings of idle_fractions, no more and no fewer'
}) }}

with counts as (
    select
        source,
        gpu_minutes as in_histogram
    from {{ this_slice('gpu_util_histogram') }}
    union all by name
    select
        source,
        observed_gpu_minutes as in_spans
    from {{ this_slice('idle_fractions') }}
    where sample_period_s = 60
    union all by name
    select
        source,
        observed_gpu_minutes as with_copies
    from {{ this_slice('int_telemetry_hours') }}
)

-- Where two shards hold overlapping parts of one file, the histogram may count the overlap twice.
select
    source,
    coalesce(sum(in_histogram), 0) as histogram_gpu_minutes,
    coalesce(sum(in_spans), 0) as span_gpu_minutes
from counts
group by source
having histogram_gpu_minutes not between span_gpu_minutes and coalesce(sum(with_copies), 0)
