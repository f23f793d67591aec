with settings as (
    select
        cluster,
        'cluster' as scope,
        null as name,
        setting,
        value
    from {{ newest_revision(ref('stg_slurm__config')) }}
    union all
    select
        cluster,
        'partition' as scope,
        virtual_cluster as name,
        unnest(['PriorityJobFactor', 'PriorityTier']) as setting,
        unnest([priority_job_factor, priority_tier]) as value
    from {{ newest_revision(ref('stg_slurm__partitions')) }}
    union all
    select
        cluster,
        'qos' as scope,
        qos as name,
        unnest(['Priority', 'UsageFactor']) as setting,
        unnest([priority, usage_factor]) as value
    from {{ newest_revision(ref('stg_slurm__qos')) }}
)

select
    'slurm' as source,
    *
from settings
