-- One row for each GPU model of a span that has several. A span's fractions add up to 1.
select
    null::varchar as source,
    null::ubigint as job_key,
    null::integer as span_number,
    null::varchar as gpu_model,
    null::double as gpu_fraction,
    null::double as card_fraction  -- of the span's cards, where that differs because its GPUs are parts of cards
where false
{{ union_sources('gpu_models') }}
