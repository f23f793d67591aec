{{ config(meta={
    'dagster': {'ref': {'name': 'jobs'}},
    'expects': 'the jobs, GPU time and times that the source counts in its raw rows'
}) }}

with parts as (
    select
        true as is_raw,
        *
    from {{ ref('int_raw_job_totals') }}
    union all by name
    select
        false as is_raw,
        source,
        cluster,
        count(*) as jobs,
        count(*) filter (status = 'completed') as completed_jobs,
        min({{ offset_s('submitted_at', 'submit_offset_s') }}) as first_submit_s,
        favg({{ offset_s('submitted_at', 'submit_offset_s') }}) as mean_submit_s,
        min({{ offset_s('started_at', 'start_offset_s') }}) as first_start_s
    from {{ this_slice('jobs') }}
    group by all
    union all by name
    select
        false as is_raw,
        source,
        cluster,
        count(*) as spans,
        fsum(gpu_seconds) as gpu_seconds,
        favg({{ offset_s('started_at', 'start_offset_s') }}) as mean_start_s,
        max({{ offset_s('ended_at', 'end_offset_s') }}) as last_end_s
    from {{ this_slice('job_spans') }}
    group by all
),

totals as (
    unpivot parts on columns(* exclude (is_raw, source, cluster)) into name measure value total  -- noqa: PRS
)

select
    source,
    cluster,
    measure,
    sum(total) filter (is_raw) as in_raw_rows,
    sum(total) filter (not is_raw) as in_marts
from totals
group by source, cluster, measure
having abs(coalesce(in_raw_rows, 0) - coalesce(in_marts, 0)) > 0.001 + 1e-12 * abs(coalesce(in_raw_rows, 0))
order by source, cluster, measure
