{{ config(materialized='table') }}

-- Numbering only the few repeats spares every reader of the log a sort of all its rows.
with repeated as (
    select hash(cluster, job_id) as id_hash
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
semi join repeated on hash(cluster, job_id) = repeated.id_hash
qualify occurrence > 1
