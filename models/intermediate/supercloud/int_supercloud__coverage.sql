with jobs as (
    select
        count(*) as gpu_jobs,
        count(*) filter (gpu_telemetry = 'loaded') as loaded,
        count(*) filter (gpu_telemetry = 'unobserved') as unobserved,
        count(*) filter (gpu_telemetry = 'not_loaded') as not_loaded,
        count(*) filter (gpu_telemetry = 'not_published') as not_published
    from {{ ref('supercloud_jobs') }}
    where gpus > 0
),

shards as (
    select
        count(*) filter (table_name = 'gpu') as held,
        count(*) filter (table_name = 'gpu' and json_exists(facts, '$.labelled_only')) as labelled_only,
        count(*) filter (table_name = 'gpu_listing') > 0 as has_listing
    from {{ source('audit', 'loads') }}
    where source = 'supercloud'
)

select
    'supercloud' as source,
    'gpu' as table_name,
    'GPU jobs' as unit,
    jobs.loaded + jobs.unobserved as loaded,
    jobs.gpu_jobs - jobs.not_published as published,
    format(
        'Of {:,} GPU jobs, {:,} have telemetry, {:,} have a file with no minute of the job, {}. '
        || '{} of 100 shards are loaded, {} of them partial (labelled jobs only).',
        jobs.gpu_jobs,
        jobs.loaded,
        jobs.unobserved,
        if(
            shards.has_listing,
            format('{:,} are not loaded and {:,} are not published', jobs.not_loaded, jobs.not_published),
            format('{:,} are not loaded (only a full listing shows which are not published)', jobs.not_loaded)
        ),
        shards.held,
        shards.labelled_only
    ) as detail
from jobs
cross join shards
