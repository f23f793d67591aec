select
    'alibaba' as source,
    spans.pod_id as job_id,
    {{ job_key("'alibaba'", 'spans.pod_id') }} as job_key,
    coalesce(later.span_number, 1) as span_number,
    spans.run_hours * 3600 as stated_run_s,
    spans.gpus,
    spans.schedule_delay_s as stated_wait_s
from {{ ref('stg_alibaba__job_execution_summary') }} as spans
left join {{ ref('int_alibaba__later_spans') }} as later using (line)
