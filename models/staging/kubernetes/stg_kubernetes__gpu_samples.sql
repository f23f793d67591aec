{{ config(meta={'slice_by': 'day'}) }}

-- A free GPU may be labelled with the exporter's own pod.
{{ staged_gpu_samples(
    source('kubernetes', 'gpu_samples'), "if(regexp_matches(owner, '(dcgm|metrics)-exporter'), null, owner)"
) }}
