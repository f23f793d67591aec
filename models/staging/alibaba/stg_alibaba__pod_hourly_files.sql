{{ config(meta={'slice_by': 'day'}) }}

select
    24::bigint * day + hour as trace_hour,
    rows_loaded + rows_summarised as pod_rows
from {{ source('alibaba', 'pod_hourly_files') }}
