{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    source,
    trace_hour,
    machine_id,
    job_types,
    {{ alibaba_gpu_family() }} as gpu_family,
    coalesce(received_gibps, 0) as received_gibps,
    coalesce(sent_gibps, 0) as sent_gibps,
    source_partition
from {{ this_slice('alibaba_server_hours') }}
where {{ alibaba_in_week() }} and gpus = 8 and has_network_row and job_types in {{ alibaba_job_mixes() }}
