-- Averaging repeats would mean regrouping 45 million rows, so only the hours that have any are regrouped.
{% for clock in ['utc', 'as_printed'] %}
    (
        with repeats as (
            select
                machine_id,
                {{ clock }}_hour as trace_hour
            from {{ ref('int_philly__gpu_row_hours') }}
            group by all
            having sum(row_count) > bit_count(bit_or(minute_bits))
        ),

        readings as not materialized (
            select
                'philly' as source,
                '{{ clock }}' as clock,
                machine_id,
                {{ clock }}_minute as trace_minute,
                {{ clock }}_minute // 60 as trace_hour,
                gpu_util_pct
            from {{ ref('stg_philly__cluster_gpu_util') }}
        ),

        regrouped as (
            select
                * exclude (trace_hour, gpu_util_pct),
                list(gpu_util_pct) as copies,
                max(len(gpu_util_pct)) as width
            from readings
            semi join repeats using (machine_id, trace_hour)
            group by all
        )

        select * exclude (trace_hour)
        from readings
        anti join repeats using (machine_id, trace_hour)
        union all by name
        select
            * exclude (copies, width),
            list_transform(
                range(1, width + 1), lambda slot: list_avg(list_transform(copies, lambda one: one[slot]))
            ) as gpu_util_pct
        from regrouped
    )
    {{ 'union all' if not loop.last }}
{% endfor %}
