{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

-- This is apart from job_spans because DuckDB stores every row of a query that it reads twice, and those rows are wide.
with judged as (
    {{ judged_spans(ref('int_spans')) }}
),

usable as (
    select
        source,
        job_key,
        span_number,
        end_offset_s,
        source_partition
    from judged
    where defect is null
),

-- Most jobs have one span, and need no sorting to find their last.
retried as (
    select job_key from usable
    where span_number > 1
)

select
    source,
    job_key,
    span_number as last_span_number,
    coalesce(source_partition, 'all') as source_partition
from usable
semi join retried using (job_key)
qualify row_number() over (partition by job_key order by end_offset_s desc, span_number desc) = 1
