-- The resources that name a model of GPU count, else the plain one, else the release's own two.
with gpu_resources as (
    select
        tres_id,
        if(contains(resource_type, ':'), 1, 2) as preference
    from {{ source('supercloud', 'tres_mapping') }}
    where regexp_matches(resource_type, '(?i)^(gres/)?gpu(:|$)')
    union all
    select
        unnest([1001, 1002]) as tres_id,
        3 as preference
),

allocated as (
    select
        end_s - start_s as run_s,
        string_split(unnest(string_split(tres_alloc, ',')), '=') as pair
    from {{ ref('int_supercloud__raw_jobs') }}
    where end_s > start_s
),

gpu_time as (
    select fsum(run_s * try_cast(pair[2] as double)) as gpu_seconds
    from allocated
    where try_cast(pair[1] as integer) in (
        select gpu_resources.tres_id from gpu_resources
        qualify gpu_resources.preference = min(gpu_resources.preference) over ()
    )
)

select
    'supercloud' as source,
    'supercloud' as cluster,
    count(*) as jobs,
    count(*) filter (state & 255 = 3) as completed_jobs,
    count(*) as spans,
    (select gpu_seconds from gpu_time) as gpu_seconds,
    min(submit_s) as first_submit_s,
    favg(submit_s) as mean_submit_s,
    min(start_s) as first_start_s,
    favg(start_s) as mean_start_s,
    max(end_s) as last_end_s
from {{ ref('int_supercloud__raw_jobs') }}
