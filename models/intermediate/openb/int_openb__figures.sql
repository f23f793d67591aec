select
    'openb' as source,
    unnest(['pods', 'running pods', 'failed pods', 'pending pods', 'succeeded pods']) as figure,
    unnest([8152, 5193, 1870, 897, 192]) as published,
    unnest([
        count(*),
        count(*) filter (lower(source_status) = 'running'),
        count(*) filter (lower(source_status) = 'failed'),
        count(*) filter (lower(source_status) = 'pending'),
        count(*) filter (lower(source_status) = 'succeeded')
    ]) as ours,
    'The trace README, and counts of the published files' as citation
from {{ this_slice('jobs') }}
where source = 'openb'
union all
select
    'openb' as source,
    unnest(['nodes', 'GPU nodes', 'GPUs']) as figure,
    unnest([1523, 1213, 6212]) as published,
    unnest([
        count(*),
        count(*) filter (gpus > 0),
        sum(gpus)::bigint
    ]) as ours,
    'The trace README, and counts of the published files' as citation
from {{ this_slice('machines') }}
where source = 'openb'
