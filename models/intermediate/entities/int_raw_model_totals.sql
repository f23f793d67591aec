-- GPU time by model, from the raw tables alone, which monthly_usage must agree with. Rows are added up.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as gpu_model,
    null::double as gpu_seconds
where false
{{ union_sources('raw_model_totals') }}
