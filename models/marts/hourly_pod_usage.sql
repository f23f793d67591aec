{{ config(meta={'slice_by': 'hours'}) }}

with hours as (
    select * from {{ ref('int_pod_hours') }}
    union all by name
    select * from {{ ref('int_span_pod_hours') }}
)

select
    *,
    {{ current_partition() }} as source_partition
from hours
