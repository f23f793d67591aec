{{ config(meta={'tests': 'jobs', 'expects': 'the spans and GPU-seconds of job_spans, no more and no fewer'}) }}

with spans as (
    select
        count(*) as spans,
        fsum(gpu_seconds) as span_gpu_seconds
    from {{ this_slice('job_spans') }}
),

jobs as (
    select
        sum(span_count) as job_spans,
        fsum(gpu_seconds) as job_gpu_seconds
    from {{ this_slice('jobs') }}
)

select *
from spans
cross join jobs
where {{ totals_differ('spans', 'job_spans') }} or {{ totals_differ('span_gpu_seconds', 'job_gpu_seconds') }}
