{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['quotas']}) }}

select * from {{ ref('int_quotas') }}
where gpus is not null
