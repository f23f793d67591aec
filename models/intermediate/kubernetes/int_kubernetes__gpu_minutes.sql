{{ config(meta={'slice_by': 'day'}) }}

{{ minutes_of_samples(ref('stg_kubernetes__gpu_samples'), this_slice('int_kubernetes__host_spans')) }}
