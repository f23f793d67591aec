-- sacct lists nodes and totals, so each node gets an even share.
select
    source,
    job_key,
    span_number,
    gpu_model,
    unnest(coalesce(machines, [null])) as machine_id,
    gpus / coalesce(len(machines), 1) as gpus,
    cpu_cores / coalesce(len(machines), 1) as cpu_cores,
    memory_gib / coalesce(len(machines), 1) as memory_gib,
    job_gpu_sharing is not null
    or job_key in (select logs.job_key from {{ this_slice('int_slurm__gpu_logs') }} as logs) as may_have_readings
from {{ this_slice('int_slurm__records') }}
where span_number is not null
