{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}

with unstarted as materialized (
    select
        source,
        cluster,
        submit_offset_s,
        requested_gpus,
        coalesce(virtual_cluster, '') as queue,
        epoch(eligible_at) as eligible_s
    from {{ this_slice('jobs') }}
    where span_count = 0 and status = 'unfinished'
),

clusters as (
    select
        source,
        cluster,
        max(greatest(submit_offset_s, start_offset_s, end_offset_s)) as last_s,
        list(distinct coalesce(virtual_cluster, '')) filter (gpus > 0) as gpu_queues,
        count(eligible_at) > 0 as has_eligibility
    from {{ this_slice('jobs') }}
    semi join unstarted using (source, cluster)
    group by source, cluster
),

-- An eligible job that is still waiting counts if it asked for a GPU or, where the log does not say, if its queue runs
-- GPU jobs. It has waited at least until the cluster's last event.
waiting as (
    select
        source,
        cluster,
        'wait_s' as measure,
        clusters.last_s - unstarted.submit_offset_s as amount,
        1 as jobs,
        1 as censored_jobs,
        true as is_waiting
    from unstarted
    inner join clusters using (source, cluster)
    where
        (not clusters.has_eligibility or unstarted.eligible_s <= clusters.last_s)
        and coalesce(unstarted.requested_gpus > 0, list_contains(clusters.gpu_queues, unstarted.queue))
),

counts as (
    select * from {{ this_slice('int_job_counts') }}
    union all by name
    select * from waiting
),

amounts as (
    select
        source,
        cluster,
        measure,
        amount,
        sum(jobs) filter (is_waiting is null)::bigint as started_jobs,
        sum(jobs - coalesce(censored_jobs, 0))::bigint as ended_jobs,
        sum(sum(jobs)::bigint) over (partition by source, cluster, measure order by amount desc) as jobs_at_risk
    from counts
    where amount is not null
    group by source, cluster, measure, amount
),

-- The Kaplan-Meier estimate of the share of jobs with a larger amount. Without censoring it is the plain share.
curves as (
    select
        *,
        product(1 - ended_jobs / jobs_at_risk) over (partition by source, cluster, measure order by amount) as larger
    from amounts
),

middles as (
    select
        source,
        cluster,
        measure,
        fsum(amount * started_jobs) / sum(started_jobs) as mean,
        min(amount) filter (larger <= 0.5 + 1e-9) as low,
        (low + coalesce(min(amount) filter (larger < 0.5 - 1e-9), low)) / 2 as median,
        if(low is null, max(amount), null) as lower_bound
    from curves
    group by source, cluster, measure
),

averages as (
    select
        {% for measure in ('gpus', 'run_s', 'wait_s') %}
            max(mean) filter (measure = '{{ measure }}') as mean_{{ measure }},
            max(median) filter (measure = '{{ measure }}') as median_{{ measure }},
        {% endfor %}
        max(lower_bound) filter (measure = 'run_s') as median_run_over_s,
        max(lower_bound) filter (measure = 'wait_s') as median_wait_over_s,
        source,
        cluster
    from middles
    group by source, cluster
),

totals as (
    select
        source,
        cluster,
        min(first_at) as first_at,
        max(last_at) as last_at,
        min(first_offset_s) as first_offset_s,
        max(last_offset_s) as last_offset_s,
        sum(jobs)::bigint as jobs,
        sum(gpu_jobs)::bigint as gpu_jobs,
        nullif(count(distinct user_id), 0) as users,
        max(max_gpus) as max_gpus,
        {% for outcome in ('censored', 'completed', 'cancelled', 'failed', 'preempted', 'unfinished', 'unknown') %}
            sum({{ outcome }}_gpu_jobs)::bigint as {{ outcome }}_gpu_jobs,
        {% endfor %}
        fsum(gpu_seconds) / 3600 as gpu_hours
    from {{ this_slice('int_job_counts') }}
    where measure is null
    group by source, cluster
)

select
    totals.*,
    averages.* exclude (source, cluster)
from totals
left join averages on totals.source = averages.source and totals.cluster is not distinct from averages.cluster
