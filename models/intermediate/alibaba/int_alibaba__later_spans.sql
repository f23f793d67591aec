{{ config(materialized='table') }}

-- Nine pods in ten have one row. Finding the others by a hash first keeps 40 million ids from being sorted.
with repeated as (
    select hash(pod_id) as pod_hash
    from {{ ref('stg_alibaba__job_execution_summary') }}
    group by all
    having count(*) > 1
)

select
    'alibaba' as source,
    line,
    (row_number() over (partition by pod_id order by line))::integer as span_number
from {{ ref('stg_alibaba__job_execution_summary') }}
where hash(pod_id) in (select repeated.pod_hash from repeated)
qualify span_number > 1
