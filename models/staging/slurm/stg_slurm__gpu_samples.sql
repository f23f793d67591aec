{{ config(meta={'slice_by': 'telemetry'}) }}

{{ staged_gpu_samples(source('slurm', 'gpu_samples')) }}
