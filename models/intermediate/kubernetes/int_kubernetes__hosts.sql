{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

{{ hosts_of_samples(ref('stg_kubernetes__gpu_samples'), this_slice('int_kubernetes__host_spans')) }}
