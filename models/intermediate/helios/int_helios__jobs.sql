select
    source,
    cluster,
    job_id,
    job_key,
    user_id,
    virtual_cluster,
    {{ slurm_status('source_status') }} as status,
    source_status,
    submitted_at
from {{ ref('int_helios__log') }}
