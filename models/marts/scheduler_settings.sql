{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['scheduler_settings']}) }}

select * from {{ ref('int_scheduler_settings') }}
