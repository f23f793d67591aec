-- Sums of pod_hours: any number of rows for each pod, such as one a day.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as job_id,
    null::ubigint as job_key,
    null::varchar as job_type,
    null::varchar as model,
    null::double as gpu_hours,
    null::double as observed_gpu_hours,
    null::double as idle_gpu_hours,
    null::double as util_gpu_hours,  -- sum of gpu_util_pct times observed GPU-hours
    null::double as util_weight_gpu_hours,  -- the GPU-hours in that sum
    null::varchar as source_partition  -- the day, for a source that is loaded by the day
where false
{{ union_sources('pod_totals') }}
