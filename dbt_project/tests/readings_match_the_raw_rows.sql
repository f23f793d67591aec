{{ config(meta={
    'dagster': {'ref': {'name': 'idle_fractions'}},
    'expects': 'the observed and idle readings that the source counts in its raw rows'
}) }}

{% set measures = {
    'observed_gpu_minutes': 'margin_gpu_minutes',
    'idle_gpu_minutes': 'margin_gpu_minutes',
    'summed_util_pct': 'margin_util_pct'
} %}

with raw_rows as (
    select
        source,
        fsum(observed_gpu_minutes) as observed_gpu_minutes,
        fsum(idle_gpu_minutes) as idle_gpu_minutes,
        fsum(summed_util_pct) as summed_util_pct,
        fsum(margin_gpu_minutes) as margin_gpu_minutes,
        fsum(margin_util_pct) as margin_util_pct
    from {{ ref('int_raw_reading_totals') }}
    group by source
),

marts as (
    select
        source,
        fsum(observed_gpu_minutes) as observed_gpu_minutes,
        fsum(idle_gpu_minutes) as idle_gpu_minutes,
        fsum(gpu_util_pct * observed_gpu_minutes) filter (sample_period_s = 60) as summed_util_pct
    from {{ this_slice('idle_fractions') }}
    group by source
),

totals as (
    {% for measure, margin in measures.items() %}
        select
            source,
            '{{ measure }}' as measure,
            raw_rows.{{ measure }} as in_raw_rows,
            marts.{{ measure }} as in_marts,
            coalesce(raw_rows.{{ margin }}, 0) as margin
        from raw_rows
        full join marts using (source)
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select * from totals
where {{ totals_differ('in_raw_rows', 'in_marts', 'margin') }}
