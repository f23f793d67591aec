select
    line,
    name as job_id,
    if(num_gpu >= 0 and gpu_milli >= 0, num_gpu::double * gpu_milli / 1000, null) as gpus,
    cpu_milli / 1000 as cpu_cores,
    memory_mib / 1024 as memory_gib,
    nullif(list_sort(list_distinct(regexp_extract_all(gpu_spec, '[^|\s]+'))), []) as gpu_models,
    qos as priority,
    pod_phase as source_status,
    creation_time as submit_offset_s,
    scheduled_time as start_offset_s,
    deletion_time as end_offset_s
from {{ source('openb', 'pod_list') }}
