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
    gpu_model
from {{ ref('int_slurm__records') }}
where is_last_record
