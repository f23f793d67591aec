{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with servers as (
    select
        source,
        trace_hour,
        request_gpus,
        request_cpu_cores,
        free_gpus as free,
        floor(free_gpus) as whole,
        free_cpu_cores >= request_cpu_cores as has_cores
    from {{ ref('int_alibaba__free_capacity') }}
    cross join {{ alibaba_request_shapes() }}
    where {{ alibaba_in_week() }} and hour % 2 = 0 and gpus != 16
)

select
    source,
    trace_hour,
    request_gpus,
    request_cpu_cores,
    sum(free) as free_gpus,
    sum(if(has_cores and whole >= request_gpus, free - whole, 0)) as fractional_gpus,
    sum(if(has_cores and whole < request_gpus, whole, 0)) as stranded_gpus,
    sum(if(has_cores, 0, least(free, request_gpus))) as short_of_cpu_gpus,
    {{ alibaba_partition('min(trace_hour) // 24') }} as source_partition
from servers
group by all
