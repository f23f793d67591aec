-- For telemetry that is pulled by host and day: a row for each host, and one for each machine on which GPUs were held.
select
    null::varchar as source,
    null::varchar as cluster,
    null::varchar as source_partition,  -- the day
    null::varchar as host,  -- as the telemetry names it
    null::varchar as machine_id,  -- as the jobs name it
    null::bigint as gpus,
    null::double as scrape_period_s,
    null::bigint as observed_gpu_minutes,
    null::bigint as idle_gpu_minutes,
    null::double as held_gpu_hours
where false
{{ union_sources('hosts') }}
