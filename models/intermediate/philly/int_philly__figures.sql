with study (duration_bucket, jobs, gpu_hours, idle_machine_minutes) as (
    values
    ('<1 min', 6348, 116, 3420),
    ('1-10 min', 24537, 1487, 43118),
    ('10-60 min', 32352, 15855, 477097),
    ('1-6 h', 18732, 46572, 1154317),
    ('6-24 h', 5564, 71797, 1533275),
    ('>24 h', 5918, 808917, 7292278)
),

-- The study does not say how it treated the two clocks, so it is set beside both.
buckets as (
    select
        study.duration_bucket,
        clocks.clock,
        unnest(['jobs', 'gpu_hours', 'idle_machine_minutes']) as measure,
        unnest([study.jobs, study.gpu_hours, study.idle_machine_minutes]) as published,
        unnest([ours.jobs, ours.gpu_hours, ours.idle_machine_minutes]) as ours
    from study
    cross join (values ('utc'), ('as_printed')) as clocks (clock)
    left join {{ this_slice('idle_by_duration') }} as ours
        on ours.source = 'philly' and clocks.clock = ours.clock and study.duration_bucket = ours.duration_bucket
),

totals as (
    select
        unnest(['jobs', 'attempts', 'passed jobs', 'failed jobs', 'killed jobs']) as figure,
        unnest([117325, 159351, 84358, 18633, 14334]) as published,
        unnest([
            count(*),
            sum(span_count)::bigint,
            count(*) filter (status = 'completed'),
            count(*) filter (status = 'failed'),
            count(*) filter (status = 'cancelled')
        ]) as ours
    from {{ this_slice('jobs') }}
    where source = 'philly'
)

select
    'philly' as source,
    duration_bucket || ': ' || measure || ' (' || clock || ')' as figure,
    published,
    ours,
    0.5 as tolerance,
    'Affinode, which sells idle-GPU reclamation: '
    || 'affinode.io/case-studies/msft-philly-dataset/analysis/case-study.html' as citation
from buckets
union all by name
select
    'philly' as source,
    *,
    if(figure = 'jobs', 'Jeon et al., ATC 2019; the trace README', 'Reported by readers of the full trace') as citation
from totals
union all by name
{{ paper_tables(
    'philly',
    replay=[
        ('philly', 'fifo', 86072, 56531, none), ('philly', 'sjf', 34272, 4731, none),
        ('philly', 'qssf', 37324, 7783, none)
    ],
    sleep=[('philly', 100.1, 0.5, 69.0, 90.4)]
) }}
