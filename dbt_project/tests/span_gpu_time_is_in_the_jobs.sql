{{ config(meta={
    'dagster': {'ref': {'name': 'jobs'}},
    'expects': 'the spans and GPU-seconds of job_spans, no more and no fewer'
}) }}

with spans as (
    select
        source,
        count(*) as spans,
        fsum(gpu_seconds) as span_gpu_seconds
    from {{ this_slice('job_spans') }}
    group by source
),

jobs as (
    select
        source,
        sum(span_count) as job_spans,
        fsum(gpu_seconds) as job_gpu_seconds
    from {{ this_slice('jobs') }}
    group by source
)

select *
from spans
full join jobs using (source)
where {{ totals_differ('spans', 'job_spans') }} or {{ totals_differ('span_gpu_seconds', 'job_gpu_seconds') }}
