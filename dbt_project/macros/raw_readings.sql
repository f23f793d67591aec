{#- The totals of the pulled readings, worked out minute by minute. Only the raw totals use it, and it shares nothing
    with attribution.sql. It goes on from two relations that the model has defined:

    samples  source_partition, cluster, node, gpu, owner ('' for none), sampled_s and util
    held     for each day, GPU span and node: an `id`, source_partition, cluster, node, day_s, start_s, end_s, names,
             is_whole, shares_cards, size (the node's GPUs), lone_gpus, most_named (NULL for no limit) and is_logged -#}
{% macro raw_pulled_readings(source_name) -%}
    minutes as not materialized (
        select *, floor(sampled_s / 60)::bigint * 60 as minute_s from samples
    ),

    labelled as materialized (
        select
            id, source_partition, cluster, node, gpu, minute_s,
            bool_or(owner != '') as is_named,
            avg(util) filter (sampled_s < end_s) as util
        from minutes
        inner join (select *, unnest(if(is_whole, list_append(names, ''), names)) as owner from held)
            using (source_partition, cluster, node, owner)
        where minute_s >= start_s and minute_s < end_s
        group by all
    ),

    spans as materialized (
        select * from held
        left join (select id, list(distinct gpu) as cards from labelled where is_named group by id) using (id)
    ),

    crowded as materialized (
        select a.id, greatest(a.start_s, b.start_s) as from_s, least(a.end_s, b.end_s) as until_s
        from spans as a
        inner join spans as b using (source_partition, cluster, node)
        where a.id != b.id and from_s < until_s and (a.cards is null or (
            a.shares_cards and b.shares_cards and (b.cards is null or list_has_any(a.cards, b.cards))
        ))
    ),

    named_twice as (
        select id, minute_s from labelled
        semi join (
            select source_partition, cluster, node, gpu, minute_s from labelled
            where is_named group by all having count(*) > 1
        ) using (source_partition, cluster, node, gpu, minute_s)
        where is_named
    ),

    lone_minutes as (
        select * from (
            select
                *,
                unnest(range(
                    greatest(ceil(start_s / 60) * 60, day_s)::bigint, least(ceil(end_s), day_s + 86400)::bigint, 60
                )) as minute_s
            from spans
            where cards is null and not is_whole and not is_logged
        ) as own
        anti join crowded on own.id = crowded.id and minute_s + 60 > from_s and minute_s < until_s
    ),

    lone_readings as (
        select id, source_partition, minute_s, size, lone_gpus, avg(util) as util
        from minutes
        inner join lone_minutes using (source_partition, cluster, node, minute_s)
        where owner = '' and sampled_s < end_s and util is not null
        group by id, source_partition, minute_s, size, lone_gpus, gpu
    ),

    lone as (
        select
            source_partition,
            coalesce(list(util order by util desc) filter (util > 0), [])[:lone_gpus] as busy,
            greatest(lone_gpus - (size - count(*) filter (util = 0)), 0) as most_zeros,
            least(most_zeros, count(*) filter (util = 0)) as zeros
        from lone_readings
        where lone_gpus is not null
        group by id, source_partition, minute_s, size, lone_gpus
    ),

    totals as (
        select source_partition, len(busy) + zeros as observed, zeros as idle, list_sum(busy) as util
        from lone
        union all
        select source_partition, 1, (util = 0)::integer, util
        from labelled
        semi join (select id from spans where not is_logged and coalesce(len(cards) <= most_named, true)) using (id)
        anti join named_twice using (id, minute_s)
        anti join crowded on labelled.id = crowded.id and minute_s + 60 > from_s and minute_s < until_s
        where util is not null
    )

    select
        '{{ source_name }}' as source,
        source_partition,
        sum(observed)::bigint as observed_gpu_minutes,
        sum(idle)::bigint as idle_gpu_minutes,
        fsum(util) as summed_util_pct
    from totals
    group by source_partition
{%- endmacro %}
