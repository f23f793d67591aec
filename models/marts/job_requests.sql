{{ config(materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['requests']}) }}

select * replace (coalesce(source_partition, 'all') as source_partition)
from {{ ref('int_requests') }}
