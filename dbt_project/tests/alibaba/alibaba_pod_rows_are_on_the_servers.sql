{{ config(meta={
    'dagster': {'ref': {'name': 'alibaba_server_hours'}},
    'expects': 'every loaded or summarised pod row, once'
}) }}

with totals as (
    select
        (select sum(pod_rows) from {{ ref('stg_alibaba__pod_hourly_files') }}) as in_files,
        (select sum(pod_rows) from {{ this_slice('alibaba_server_hours') }}) as on_servers
)

select * from totals
where coalesce(in_files, 0) != coalesce(on_servers, 0)
