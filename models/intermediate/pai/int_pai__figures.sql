select
    'pai' as source,
    unnest(['jobs', 'terminated jobs', 'failed jobs', 'running jobs', 'waiting jobs']) as figure,
    unnest([1055501, 732355, 256555, 62928, 3663]) as published,
    unnest([
        count(*),
        count(*) filter (lower(source_status) = 'terminated'),
        count(*) filter (lower(source_status) = 'failed'),
        count(*) filter (lower(source_status) = 'running'),
        count(*) filter (lower(source_status) = 'waiting')
    ]) as ours,
    'Reported by readers of the full trace' as citation
from {{ this_slice('jobs') }}
where source = 'pai'
union all
select
    'pai' as source,
    unnest(['machines', 'GPU machines', 'GPUs']) as figure,
    unnest([1897, 1814, 6742]) as published,
    unnest([
        count(*),
        count(*) filter (gpus > 0),
        sum(gpus)::bigint
    ]) as ours,
    'The trace README, and a count of the published inventory' as citation
from {{ this_slice('machines') }}
where source = 'pai'
union all
select
    source,
    'rows of ' || table_name as figure,
    published_rows as published,
    rows_read as ours,
    'Reported by readers of the full trace' as citation
from {{ this_slice('coverage') }}
where source = 'pai' and table_name not in ('job_table', 'machine_spec')
