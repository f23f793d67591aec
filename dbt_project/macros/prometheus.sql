{#- What the sources that pull from Prometheus share. Each has a model of "host spans": for every day, the spans
    beside the hosts that their samples come from. A host with no span, and a span with no host, have a row too. -#}

{% macro staged_gpu_samples(samples) -%}
    select
        cluster,
        host,
        concat_ws('/', coalesce(uuid, gpu::varchar), mig_instance) as device,
        -- Slice 7 of GPU 0 gets the index 107.
        coalesce(100 * (gpu + 1) + mig_instance, gpu) as gpu_index,
        coalesce(owner, '') as owner,
        sampled_at,
        utilisation_pct as gpu_util_pct,
        memory_mib / 1024 as gpu_memory_gib,
        power_w,
        scrape_period_s,
        source_partition
    from {{ samples }}
{%- endmacro %}

{#- From the start of the first minute with a sample to the end of the last, for each cluster and day. -#}
{% macro sampled_periods(samples) -%}
    select
        source_partition,
        cluster,
        date_trunc('minute', min(sampled_at)) as sampled_from,
        date_trunc('minute', max(sampled_at)) + interval 1 minute as sampled_until
    from {{ samples }}
    group by source_partition, cluster
{%- endmacro %}

{#- An owner's label can outlive its job, so only a sample from while the span ran counts. -#}
{% macro is_sample_of_span(samples, spans) -%}
    date_trunc('minute', {{ samples }}.sampled_at) >= {{ spans }}.started_at
    and {{ samples }}.sampled_at < {{ spans }}.ended_at
{%- endmacro %}

{% macro minutes_of_samples(samples, host_spans) -%}
    select
        spans.source,
        spans.source_partition,
        spans.job_key,
        spans.span_number,
        spans.machine_id,
        samples.gpu_index,
        {{ trace_minute('samples.sampled_at') }} as trace_minute,
        max(spans.held_gpus) as held_gpus,
        avg(samples.gpu_util_pct) as gpu_util_pct,
        avg(samples.gpu_memory_gib) as gpu_memory_gib,
        avg(samples.power_w) as power_w
    from {{ samples }} as samples
    inner join (select *, unnest(owners) as owner from {{ host_spans }}) as spans
        using (source_partition, cluster, host, owner)
    where {{ is_sample_of_span('samples', 'spans') }}
    group by all
{%- endmacro %}

{#- The rows of the entity `hosts`. -#}
{% macro hosts_of_samples(samples, host_spans) -%}
    with minutes as (
        select
            source_partition,
            cluster,
            host,
            gpu_index,
            max(gpu_util_pct) as highest_pct,
            max(scrape_period_s) as scrape_period_s
        from {{ samples }}
        group by source_partition, cluster, host, gpu_index, {{ trace_minute('sampled_at') }}
    ),

    hosts as (
        select
            source_partition,
            cluster,
            host,
            count(distinct gpu_index) as gpus,
            median(scrape_period_s) as scrape_period_s,
            count(highest_pct) as observed_gpu_minutes,
            count(*) filter (highest_pct = 0) as idle_gpu_minutes
        from minutes
        group by all
    ),

    names as (
        select source, source_partition, cluster, host, min(machine_id) as machine_id
        from {{ host_spans }}
        group by all
    )

    select * from hosts
    inner join names using (source_partition, cluster, host)
    union all by name
    select
        source,
        source_partition,
        cluster,
        machine_id,
        fsum(gpu_hours) as held_gpu_hours
    from (select distinct * exclude (host, owners) from {{ host_spans }} where gpu_hours > 0)
    group by all
{%- endmacro %}

{#- A host's name in lower case and without its domain. An address stays whole. -#}
{% macro short_host_name(name) -%}
    if(regexp_matches({{ name }}, '^[\d.]+$|:'), {{ name }}, lower(split_part({{ name }}, '.', 1)))
{%- endmacro %}
