select
    'helios' as source,
    days.cluster,
    days.day + to_hours(hours.range) as hour_start,
    {{ trace_hour('hour_start') }} as trace_hour,
    days.gpus as capacity_gpu_hours
from {{ ref('int_helios__capacity_days') }} as days
cross join range(24) as hours
where days.gpus is not null
