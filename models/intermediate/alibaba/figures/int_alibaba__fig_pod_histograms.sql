{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with pods as materialized (
    select * from {{ ref('int_alibaba__fig_week_pods') }}
),

bins as (
    select
        day,
        'cpu_cores_per_gpu' as measure,
        job_type,
        cpu_cores_per_gpu as upper_edge,
        count(*) as pod_rows,
        sum(cpu_cores_per_gpu) as value_sum
    from pods
    where hour % 2 = 0
    group by all
    {%- for measure, top, bins in [
        ('cpu_util_fraction', 1.5, 600), ('memory_util_fraction', 1, 500),
        ('gpu_util_fraction', 1, 500), ('gpu_memory_gib', 1600, 800)
    ] %}
        union all
        select
            day,
            '{{ measure }}' as measure,
            job_type,
            ({{ alibaba_bin(measure, top, bins) }} + 1) * ({{ top }}::double / {{ bins }}) as upper_edge,
            count(*) as pod_rows,
            sum({{ measure }}) as value_sum
        from pods
        where is_ready and {{ measure }} >= 0 and isfinite({{ measure }})
        group by all
    {%- endfor %}
)

select
    'alibaba' as source,
    * exclude (day),
    {{ alibaba_partition() }} as source_partition
from bins
