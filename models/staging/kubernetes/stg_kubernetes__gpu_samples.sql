{{ config(meta={'slice_by': 'telemetry'}) }}

{{ staged_gpu_samples(source('kubernetes', 'gpu_samples')) }}
