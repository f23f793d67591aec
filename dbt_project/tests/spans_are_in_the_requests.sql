{{ config(meta={
    'dagster': {'ref': {'name': 'job_requests'}},
    'only_with': ['requests'],
    'expects': 'a request for each span and for each job that never started, no more and no fewer'
}) }}

with requests as (
    select
        source,
        count(span_number) as started_requests,
        count(*) - count(span_number) as unstarted_requests
    from {{ this_slice('job_requests') }}
    group by source
),

jobs as (
    select
        source,
        sum(span_count) as spans,
        count(*) filter (span_count = 0) as unstarted_jobs
    from {{ this_slice('jobs') }}
    group by source
)

select *
from requests
inner join jobs using (source)
where started_requests != spans or unstarted_requests != unstarted_jobs
