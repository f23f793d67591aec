{{ config(meta={'slice_by': 'day'}) }}

{{ staged_gpu_series(source('slurm', 'series')) }}
