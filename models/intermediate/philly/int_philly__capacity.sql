with machine_hours as (
    select distinct
        machine_id,
        trace_hour
    from {{ ref('int_philly__gpu_row_hours') }}
)

select
    'philly' as source,
    'philly' as cluster,
    machine_hours.trace_hour,
    {{ hour_start('machine_hours.trace_hour') }} as hour_start,
    sum(widths.observed_gpus)::double as capacity_gpu_hours
from machine_hours
inner join {{ ref('int_philly__machine_widths') }} as widths using (machine_id)
group by machine_hours.trace_hour
