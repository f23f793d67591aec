{{ config(materialized='table') }}

-- Numbering only the few repeats spares every reader of the log a sort of all its rows.
with repeated as (
    select
        cluster,
        job_id
    from {{ ref('stg_helios__cluster_log') }}
    group by all
    having count(*) > 1
)

select
    'helios' as source,
    cluster,
    line,
    row_number() over (partition by cluster, job_id order by submitted_at, line) as occurrence
from {{ ref('stg_helios__cluster_log') }}
semi join repeated using (cluster, job_id)
qualify occurrence > 1
