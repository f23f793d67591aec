{{ config(meta={'slice_by': 'day'}) }}

{{ staged_gpu_samples(source('slurm', 'gpu_samples')) }}
