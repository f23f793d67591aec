{{ config(meta={
    'dagster': {'ref': {'name': 'trace_summary'}},
    'expects': 'the outcomes and the mean wait of the GPU jobs in jobs'
}) }}

{% set outcomes = ['completed', 'cancelled', 'preempted', 'unfinished', 'unknown'] %}

with totals as (
    select
        source,
        cluster,
        {% for status in outcomes %}
            count(*) filter (status = '{{ status }}') as {{ status }}_gpu_jobs,
        {% endfor %}
        count(*) filter (status not in {{ outcomes }}) as failed_gpu_jobs,
        favg(wait_s) as mean_wait_s,
        false as is_summary
    from {{ this_slice('jobs') }}
    where gpus > 0
    group by source, cluster
    union all by name
    select
        source,
        cluster,
        {% for status in outcomes %}
            {{ status }}_gpu_jobs,
        {% endfor %}
        failed_gpu_jobs,
        mean_wait_s,
        true as is_summary
    from {{ this_slice('trace_summary') }}
),

measures as (
    unpivot totals on columns(* exclude (source, cluster, is_summary)) into name measure value total  -- noqa: PRS
)

select
    source,
    cluster,
    measure,
    sum(total) filter (not is_summary) as in_jobs,
    sum(total) filter (is_summary) as in_summary
from measures
group by source, cluster, measure
having {{ totals_differ('in_jobs', 'in_summary') }}
