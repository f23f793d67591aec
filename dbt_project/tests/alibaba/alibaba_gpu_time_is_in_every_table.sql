{{ config(meta={
    'dagster': {'ref': {'name': 'alibaba_fleet_hours'}},
    'expects': 'the GPU-hours of the pod files in the pod, server and fleet tables, with the same pods, hours and utilisation'
}) }}

with files as (
    select
        fsum(gpu_hours) as gpu_hours,
        fsum(timed_gpu_hours) as timed_gpu_hours,
        fsum(gpu_hours_by_pod) as gpu_hours_by_pod,
        bool_or(known_weight != {{ weight_of("'pod'") }}) as has_old_weights,
        fsum(util_gpu_hours) as util_gpu_hours
    from {{ this_slice('int_alibaba__raw_reading_totals') }}
),

pod_hours as (
    select
        fsum(gpu_hours) as gpu_hours,
        fsum(gpu_hours * trace_hour) as timed_gpu_hours,
        fsum(gpu_hours * {{ weight_of('job_id') }}) as gpu_hours_by_pod
    from {{ this_slice('hourly_pod_usage') }}
    where source = 'alibaba'
),

pod_totals as (
    select
        fsum(gpu_hours) as gpu_hours,
        fsum(gpu_hours * {{ weight_of('job_id') }}) as gpu_hours_by_pod,
        fsum(util_gpu_hours) as util_gpu_hours
    from {{ this_slice('int_alibaba__pod_totals') }}
),

servers as (
    select fsum(held_gpu_hours) as gpu_hours from {{ this_slice('alibaba_server_hours') }}
),

fleet as (
    select fsum(gpu_hours) as gpu_hours from {{ this_slice('alibaba_fleet_hours') }}
),

totals as (
    {% for table, measure in [
        ('pod_hours', 'gpu_hours'), ('pod_hours', 'timed_gpu_hours'), ('pod_totals', 'gpu_hours'),
        ('pod_totals', 'util_gpu_hours'), ('servers', 'gpu_hours'), ('fleet', 'gpu_hours'),
        ('pod_hours', 'gpu_hours_by_pod'), ('pod_totals', 'gpu_hours_by_pod')
    ] %}
        select
            '{{ measure }} of {{ table }}' as measure,
            files.{{ measure }} as in_raw_rows,
            {{ table }}.{{ measure }} as in_marts
        from files
        cross join {{ table }}
        {% if measure == 'gpu_hours_by_pod' %}where files.has_old_weights is not true{% endif %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select * from totals
where {{ totals_differ('in_raw_rows', 'in_marts') }}
