{{ config(meta={
    'dagster': {'ref': {'name': 'jobs'}},
    'expects': 'the jobs, owners, outcomes, GPU time and times that the source finds in its raw rows'
}) }}

with jobs as (
    select
        * replace (if(is_gpu_model_from_node, null, gpu_model) as gpu_model),
        {{ offset_s('submitted_at', 'submit_offset_s') }} as submit_s,
        {{ offset_s('started_at', 'start_offset_s') }} as start_s
    from {{ this_slice('jobs') }}
),

spans as (
    select
        *,
        {{ offset_s('started_at', 'start_offset_s') }} as start_s,
        {{ offset_s('ended_at', 'end_offset_s') }} as end_s
    from {{ this_slice('job_spans') }}
),

parts as materialized (
    select
        true as is_raw,
        *
    from {{ ref('int_raw_job_totals') }}
    union all by name
    select
        false as is_raw,
        source,
        cluster,
        {{ sum_jobs([
            'user_id', 'account', 'virtual_cluster', 'qos', 'priority', 'job_type', 'gpu_model', 'eligible_wait_s'
        ]) }}
    from jobs
    group by source, cluster
    union all by name
    select
        false as is_raw,
        source,
        cluster,
        {{ sum_spans(['account', 'virtual_cluster', 'qos']) }}
    from spans
    group by source, cluster
),

checksums as (
    {% for table, column in [('jobs', 'job_checksums'), ('job_spans', 'span_checksums')] %}
        select
            is_raw,
            source,
            cluster,
            'checksum of {{ table }}.' || unnest(map_keys({{ column }})) as measure,
            unnest(map_values({{ column }})) as total
        from parts
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

totals as (
    select * from checksums
    qualify bool_or(is_raw) over (partition by source, measure)
    union all by name
    select * from (
        unpivot (select * exclude (job_checksums, span_checksums) from parts)  -- noqa: PRS
        on columns(* exclude (is_raw, source, cluster)) into name measure value total
    )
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
order by source, cluster, starts_with(measure, 'checksum'), measure
