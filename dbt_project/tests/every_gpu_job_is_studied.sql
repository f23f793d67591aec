{{ config(meta={
    'dagster': {'ref': {'name': 'replay_summary'}},
    'expects': 'a prediction for every GPU job, and a count of each as replayed or left out'
}) }}

with counts as (
    select
        source,
        cluster,
        'prediction' as study,
        count(*) as jobs
    from {{ this_slice('job_predictions') }}
    group by source, cluster, predictor
    union all
    select
        source,
        cluster,
        'replay' as study,
        jobs + left_out as jobs
    from {{ this_slice('replay_summary') }}
),

expected as (
    select
        source,
        cluster,
        unnest(['prediction', 'replay']) as study,
        count(*) as gpu_jobs
    from {{ this_slice('jobs') }}
    where submit_offset_s is not null and gpus > 0 and run_s > 0
    group by source, cluster
)

select *
from expected
full join counts using (source, cluster, study)
where counts.jobs is distinct from expected.gpu_jobs
