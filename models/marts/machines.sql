{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['machines']}) }}

select * replace (if(gpus = 0, null, gpu_model) as gpu_model) from {{ ref('int_machines') }}
