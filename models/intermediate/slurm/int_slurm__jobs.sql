{{ config(meta={'slice_by': 'job_group'}) }}

select
    source,
    cluster,
    job_id,
    job_key,
    user_id,
    virtual_cluster,
    {{ slurm_status('state_name') }} as status,
    source_status,
    first_submitted_at as submitted_at,
    job_gpu_model as gpu_model,
    account,
    qos,
    time_limit_s,
    array_job_id,
    first_eligible_at as eligible_at,
    job_gpu_sharing as gpu_sharing,
    requested_gpus,
    source_partition
from {{ this_slice('int_slurm__records') }}
where is_last_record
