{{ config(meta={
    'dagster': {'ref': {'name': 'job_spans'}},
    'expects': 'the rows and GPU time of the execution summary'
}) }}

with summary as (
    select
        sum(spans) as summary_rows,
        fsum(gpu_hours) as summary_gpu_hours
    from {{ ref('int_alibaba__summary_totals') }}
),

spans as (
    select
        count(*) as span_rows,
        fsum(gpu_seconds) / 3600 as span_gpu_hours
    from {{ this_slice('job_spans') }}
    where source = 'alibaba'
)

select *
from summary
cross join spans
where {{ totals_differ('summary_rows', 'span_rows') }} or {{ totals_differ('summary_gpu_hours', 'span_gpu_hours') }}
