{{ config(materialized='incremental', meta={'slice_by': 'source', 'only_with': ['account_shares']}) }}

select * from {{ ref('int_account_shares') }}
