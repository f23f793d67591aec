select
    'dlrm' as source,
    unnest(['instances', 'services', 'CPU instances', 'GPU instances']) as figure,
    unnest([23871, 156, 16485, 7386]) as published,
    unnest([
        count(*),
        count(distinct workload_id),
        count(*) filter (gpus = 0),
        count(*) filter (gpus > 0)
    ]) as ours,
    'The trace README' as citation
from {{ this_slice('jobs') }}
where source = 'dlrm'
