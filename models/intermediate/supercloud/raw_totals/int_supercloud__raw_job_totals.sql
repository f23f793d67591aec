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
        line,
        string_split(unnest(string_split(tres_alloc, ',')), '=') as pair
    from {{ ref('int_supercloud__raw_jobs') }}
),

sizes as (
    select
        line,
        sum(try_cast(pair[2] as double)) as gpus
    from allocated
    where
        try_cast(pair[1] as integer) in (
            select gpu_resources.tres_id from gpu_resources
            qualify gpu_resources.preference = min(gpu_resources.preference) over ()
        )
    group by line
),

jobs as (
    select
        *,
        id_job as job_id,
        case
            when state & 255 <= 2 then 'unfinished'
            when state & 255 = 3 then 'completed'
            when state & 255 = 4 then 'cancelled'
            when state & 255 = 5 then 'failed'
            when state & 255 in (6, 10) then 'timeout'
            when state & 255 in (7, 9) then 'node_failed'
            when state & 255 = 8 then 'preempted'
            when state & 255 = 11 then 'out_of_memory'
            else 'unknown'
        end as status,
        start_s - submit_s as wait_s,
        start_s - eligible_s as eligible_wait_s,
        greatest(end_s - start_s, 0) as run_s,
        gpus * run_s as gpu_seconds
    from {{ ref('int_supercloud__raw_jobs') }}
    left join sizes using (line)
)

select
    'supercloud' as source,
    'supercloud' as cluster,
    {{ sum_jobs(['user_id', 'virtual_cluster', 'job_type', 'eligible_wait_s']) }},
    {{ sum_spans(['virtual_cluster']) }}
from jobs
