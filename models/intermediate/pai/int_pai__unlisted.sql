{{ config(materialized='table') }}

with named as (
    select
        'task_table' as table_name,
        job_id
    from {{ ref('stg_pai__task_table') }}
    union all
    select
        'instance_table' as table_name,
        job_id
    from {{ ref('stg_pai__instance_table') }}
    union all
    select
        'sensor_table' as table_name,
        job_id
    from {{ ref('stg_pai__sensor_table') }}
)

select
    'pai' as source,
    table_name,
    count(*) as unlisted_rows
from named
anti join {{ ref('int_pai__jobs') }} using (job_id)
group by all
