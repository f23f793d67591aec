{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

with spans as (
    {{ judged_spans(ref('int_spans')) }}
),

last_retries as (
    select
        job_key,
        last_span_number
    from {{ this_slice('int_last_retries') }}
),

-- The filter spares a pass over the jobs of a source that has none of these, or whose spans name their own.
owners as (
    select
        job_key,
        account,
        virtual_cluster,
        qos
    from {{ ref('int_jobs') }}
    where coalesce(account, virtual_cluster, qos) is not null and not {{ names_owners_in_spans() }}
)

select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    defect is null and span_number = coalesce(last_span_number, span_number) as is_last_span,
    started_at,
    ended_at,
    run_s,
    gpus,
    if(defect is null, coalesce(stated_gpu_seconds, gpus * run_s), null) as gpu_seconds,
    defect,
    nodes,
    cpu_cores,
    start_offset_s,
    end_offset_s,
    coalesce(status, 'unknown') as status,
    coalesce(stated_wait_s, {{ seconds_between('submitted_at', 'started_at') }}) as wait_s,
    exit_code,
    exit_signal,
    if(defect is null, censored, null) as censored,
    coalesce(is_inferred, false) as is_inferred,
    coalesce(source_partition, 'all') as source_partition,
    {% for column in ['account', 'virtual_cluster', 'qos'] %}
        if(
            coalesce(spans.account, spans.virtual_cluster, spans.qos) is null, owners.{{ column }}, spans.{{ column }}
        ) as {{ column }},
    {% endfor %}
    coalesce(is_runaway, false) as is_runaway
from spans
left join last_retries using (job_key)
left join owners using (job_key)
