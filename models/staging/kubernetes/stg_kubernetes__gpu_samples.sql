{{ config(meta={'slice_by': 'day'}) }}

{{ staged_gpu_samples(source('kubernetes', 'gpu_samples')) }}
