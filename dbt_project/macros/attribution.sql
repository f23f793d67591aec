{#- Decides which of a day's samples belong to which span. docs/prometheus.md has the rules in words.

    A set of a day's minutes is a string of 1,440 bits, so the samples are read once and never sorted. -#}

{% macro minute_of_day(timestamp) -%}
    ({{ trace_minute(timestamp) }} % 1440)::integer
{%- endmacro %}

{#- How many of the day's minutes begin before a time. -#}
{% macro minutes_until(timestamp, day='day') -%}
    least(greatest(ceil((epoch_us({{ timestamp }}) - epoch_us({{ day }}::timestamp)) / 6e7), 0), 1440)::integer
{%- endmacro %}

{% macro minute_bits(first, stop) -%}
    (repeat('0', {{ first }}) || repeat('1', {{ stop }} - {{ first }}) || repeat('0', 1440 - {{ stop }}))::bit
{%- endmacro %}

{#- One row for each day, host, GPU and owner in the samples. -#}
{% macro labelled_gpus(samples) -%}
    select
        source_partition,
        cluster,
        host,
        gpu_index,
        owner,
        min(sampled_at) as first_at,
        max(sampled_at) as last_at,
        bitstring_agg(minute, 0, 1439) as sampled_bits,
        coalesce(bitstring_agg(minute, 0, 1439) filter (gpu_util_pct = 0), {{ minute_bits(0, 0) }}) as zero_bits,
        coalesce(bitstring_agg(minute, 0, 1439) filter (gpu_util_pct > 0), {{ minute_bits(0, 0) }}) as busy_bits
    from (select *, {{ minute_of_day('sampled_at') }} as minute from {{ samples }})
    group by all
{%- endmacro %}

{#- From the start of the first minute with a sample to the end of the last, for each cluster and day. -#}
{% macro sampled_periods(labelled) -%}
    select
        source_partition,
        cluster,
        min(first_at)::date as day,
        date_trunc('minute', min(first_at)) as sampled_from,
        date_trunc('minute', max(last_at)) + interval 1 minute as sampled_until
    from {{ labelled }}
    group by source_partition, cluster
{%- endmacro %}

{#- The rest of a model of host spans. It goes on from three relations that the model has defined:

    labelled    from labelled_gpus
    node_hosts  each day's hosts, with the `machine_id` that they match, or NULL
    spans       each day's GPU spans on each of their nodes, with the columns of sampled_periods and
                names         what a label may call it
                gpus, nodes   of the whole span
                held_gpus     the devices that it holds on this node, if that is known
                shares_cards  whether other jobs may use the same devices
                has_own_log   whether its readings come from elsewhere

    The result has a row for each span and node, and one for each host.
    `labels_are_by_card` is true where a label may name a job on MIG slices that it does not hold. -#}
{% macro attribute_samples(source_name, series, labels_are_by_card) -%}
    numbered as materialized (
        select
            *,
            row_number() over () as place,
            greatest(started_at, sampled_from) as watched_from,
            least(ended_at, sampled_until) as watched_until,
            {{ minutes_until('started_at') }} as first_minute,
            {{ minutes_until('ended_at') }} as stop_minute,
            {{ minute_bits('first_minute', 'stop_minute') }} as own_bits
        from spans
    ),

    node_labels as materialized (
        select * from labelled
        inner join node_hosts using (source_partition, cluster, host)
        left join ({{ kinds_of_gpus(series) }}) using (source_partition, cluster, host, gpu_index)
        where machine_id is not null
    ),

    -- jobstats lists a card beside its MIG slices, with no utilisation. No job can hold that card itself.
    devices as materialized (
        select
            source_partition,
            cluster,
            machine_id,
            gpu_index,
            min(gpu_model) as gpu_model,
            if({{ is_mig_slice() }}, min(slice_share), 1) as card_share,
            bit_or(zero_bits | busy_bits) as read_bits,
            bit_or(zero_bits) & ~bit_or(busy_bits) as idle_bits
        from node_labels
        group by source_partition, cluster, machine_id, gpu_index
        qualify {{ is_mig_slice() }} or bit_count(read_bits) > 0
        or count(*) over (partition by source_partition, cluster, machine_id, {{ card_of() }}) = 1
    ),

    sized_nodes as (
        select source_partition, cluster, machine_id, count(*) as node_gpus, list(gpu_index) as node_indexes
        from devices
        group by all
    ),

    -- The GPUs on which a label names the span in one of its own minutes.
    claims as materialized (
        select
            place, source_partition, cluster, machine_id, gpu_index, first_minute, stop_minute,
            bit_or(sampled_bits & own_bits) as named_bits
        from (select *, unnest(names) as owner from numbered)
        inner join node_labels using (source_partition, cluster, machine_id, owner)
        semi join devices using (source_partition, cluster, machine_id, gpu_index)
        group by all
        having bit_count(named_bits) > 0
    ),

    judged as materialized (
        select
            *,
            named_indexes is not null as is_named,
            coalesce(not shares_cards and gpus > 0 and (
                if(nodes = 1, gpus >= node_gpus, gpus = nodes * node_gpus)
                or (count(node_gpus) over span = nodes and sum(node_gpus) over span = gpus)
            ), false) as is_whole,
            not is_named and not is_whole as is_lone,
            case when shares_cards then 1 when gpus % nodes = 0 then gpus / nodes end as even_gpus
        from numbered
        left join sized_nodes using (source_partition, cluster, machine_id)
        left join (select place, list(gpu_index) as named_indexes from claims group by place) using (place)
        window span as (partition by source_partition, job_key, span_number)
    ),

    -- With no label, any other job on the node may be the one that is working. Where cards are shared, an exporter
    -- may name just one of a card's jobs.
    overlaps_in_time as (
        select distinct
            own.place,
            {{ minutes_until("date_trunc('minute', greatest(own.started_at, other.started_at))", 'own.day') }} as first,
            least(own.stop_minute, other.stop_minute) as stop
        from (select * from judged where node_gpus is not null and (shares_cards or not is_named)) as own
        inner join judged as other using (source_partition, cluster, machine_id)
        where
            own.place != other.place and own.started_at < other.ended_at and other.started_at < own.ended_at
            and (
                not own.is_named
                or (other.shares_cards and coalesce(list_has_any(own.named_indexes, other.named_indexes), true))
            )
    ),

    -- The minutes in which a busy reading cannot be given to the span.
    shared as materialized (
        select place, bit_or(bits) as shared_bits
        from (
            select place, {{ minute_bits('first', 'stop') }} as bits from overlaps_in_time
            union all
            select own.place, own.named_bits & other.named_bits
            from claims as own
            inner join claims as other using (source_partition, cluster, machine_id, gpu_index)
            where own.place != other.place and own.first_minute < other.stop_minute
                and other.first_minute < own.stop_minute
            union all
            select place, own_bits from judged
            where (is_lone and even_gpus is null) or ({{ labels_are_by_card }} and len(named_indexes) > held_gpus)
        )
        group by place
        having bit_count(shared_bits) > 0
    ),

    -- The GPUs that may be the span's.
    pools as materialized (
        select
            place,
            list(gpu_index order by gpu_index) as gpu_indexes,
            list(card_share order by gpu_index) as card_shares,
            {{ only_value('gpu_model') }} as gpu_model,
            {{ only_value('card_share') }} as gpu_card_share,
            bool_and({{ is_mig_slice() }}) as is_mig,
            bit_and(read_bits) as read_bits,
            bit_and(idle_bits) as idle_bits
        from (
            select
                place, source_partition, cluster, machine_id,
                unnest(if(is_named and not is_whole, named_indexes, node_indexes)) as gpu_index
            from judged
        )
        inner join devices using (source_partition, cluster, machine_id, gpu_index)
        group by place
    ),

    shared_minutes as (
        select
            place,
            ended_at,
            (shared_bits & own_bits & read_bits)::varchar as read_text,
            (shared_bits & own_bits & idle_bits)::varchar as idle_text,
            {{ each_hour('watched_from', 'watched_until') }} as trace_hour
        from shared
        inner join judged using (place)
        inner join pools using (place)
    ),

    -- The minute in which the span ends weighs only as much as the span has of it.
    shared_idle as (
        select
            place,
            list(trace_hour order by trace_hour) as shared_hours,
            list((len(replace(idle_text, '0', '')) - if(ends_idle, 1 - microsecond(ended_at) / 6e7, 0)) / 60
                order by trace_hour) as shared_idle_hours,
            list(reverse(idle_text)::bit::bigint order by trace_hour) as shared_idle_bits
        from (
            select
                * replace (substr(idle_text, trace_hour % 24 * 60 + 1, 60) as idle_text),
                {{ trace_hour('ended_at') }} = trace_hour
                and shared_minutes.idle_text[{{ minute_of_day('ended_at') }} + 1] = '1' as ends_idle
            from shared_minutes
            where contains(substr(read_text, trace_hour % 24 * 60 + 1, 60), '1')
        )
        group by place
    )

    select
        '{{ source_name }}' as source,
        source_partition,
        cluster,
        machine_id,
        job_key,
        span_number,
        started_at,
        ended_at,
        watched_from,
        watched_until,
        gpu_model,
        gpu_card_share,
        is_mig,
        if(has_own_log or bit_count(own_bits & ~shared_bits) = 0, null, hosts) as hosts,
        case when is_lone then [''] when is_whole then list_append(names, '') else names end as owners,
        gpu_indexes,
        card_shares,
        is_lone,
        if(is_lone, even_gpus, held_gpus)::integer as held_gpus,
        if(bit_count(own_bits & ~shared_bits) = 0, null, shared_bits) as shared_bits,
        if(has_own_log, null, shared_hours) as shared_hours,
        if(has_own_log, null, shared_idle_hours) as shared_idle_hours,
        if(has_own_log, null, shared_idle_bits) as shared_idle_bits,
        if(has_own_log, 0, gpus / nodes / 3600 * {{ seconds_between('watched_from', 'watched_until') }}) as gpu_hours
    from judged
    left join (
        select source_partition, cluster, machine_id, list(host order by host) as hosts from node_hosts group by all
    ) using (source_partition, cluster, machine_id)
    left join pools using (place)
    left join shared using (place)
    left join shared_idle using (place)
    union all by name
    select '{{ source_name }}' as source, * from node_hosts
{%- endmacro %}
