{{ config(meta={
    'dagster': {'ref': {'name': 'replay_summary'}},
    'expects': 'a prediction for every GPU job, and a count of each as scored, left out, already running or uncovered'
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
        jobs + left_out + warm_jobs + uncovered_jobs as jobs
    from {{ this_slice('replay_summary') }}
),

expected as (
    select
        source,
        cluster,
        unnest(['prediction', 'replay']) as study,
        unnest([count(*) filter (submit_offset_s is not null and gpus > 0), count(*)]) as gpu_jobs
    from {{ this_slice('jobs') }}
    where
        (gpus > 0 or gpu_sharing in ('shard', 'mps'))
        and run_s > 0
        and coalesce(submit_offset_s, start_offset_s) is not null
    group by source, cluster
    having count(submit_offset_s) > 0
),

-- A cluster has no replay if none of its jobs was submitted in a covered hour.
without_replay as (
    select
        source,
        cluster,
        'replay' as study
    from {{ this_slice('job_predictions') }}
    group by source, cluster
    having not bool_or(is_covered)
)

select *
from expected
full join counts using (source, cluster, study)
anti join without_replay using (source, cluster, study)
where coalesce(counts.jobs, 0) is distinct from expected.gpu_jobs
