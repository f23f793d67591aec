{{ config(materialized='table') }}

with tags as (
    select * from {{ ref('stg_pai__group_tag_table') }}
    qualify row_number() over (partition by tag_id order by line) = 1
)

select
    'pai' as source,
    'pai' as cluster,
    jobs.job_id,
    {{ job_key(
        "'pai'", 'jobs.job_id', 'row_number() over (partition by jobs.job_id order by jobs.submit_offset_s, jobs.line)'
    ) }} as job_key,
    jobs.user_id,
    jobs.source_status,
    jobs.submit_offset_s,
    tags.model,
    tags.workload_id,
    case lower(jobs.source_status)
        when 'terminated' then 'completed'
        when 'failed' then 'failed'
        when 'running' then 'unfinished'
        when 'waiting' then 'unfinished'
        else 'unknown'
    end as status
from {{ ref('stg_pai__job_table') }} as jobs
left join tags using (tag_id)
