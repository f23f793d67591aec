{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

{{ hosts_of_samples(ref('stg_slurm__gpu_samples'), this_slice('int_slurm__host_spans')) }}
