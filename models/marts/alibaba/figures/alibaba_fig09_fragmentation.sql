with means as (
    select
        source,
        request_gpus,
        request_cpu_cores,
        avg(free_gpus) as free_gpus,
        avg(fractional_gpus) as fractional_gpus,
        avg(stranded_gpus) as stranded_gpus,
        avg(short_of_cpu_gpus) as short_of_cpu_gpus
    from {{ ref('int_alibaba__fig09_hours') }}
    group by all
)

select
    *,
    {{ alibaba_share_pct('fractional_gpus', 'free_gpus') }} as fractional_pct,
    {{ alibaba_share_pct('stranded_gpus', 'free_gpus') }} as stranded_pct,
    {{ alibaba_share_pct('short_of_cpu_gpus', 'free_gpus') }} as short_of_cpu_pct
from means
