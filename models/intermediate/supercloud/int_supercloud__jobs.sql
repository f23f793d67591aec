select
    log.source,
    log.cluster,
    log.job_id,
    log.job_key,
    log.user_id,
    log.virtual_cluster,
    log.status,
    log.source_status,
    log.submitted_at,
    log.eligible_at,
    log.time_limit_s,
    log.array_job_id,
    log.job_type,
    labels.model
from {{ ref('int_supercloud__log') }} as log
left join {{ ref('int_supercloud__labels') }} as labels using (job_id)
