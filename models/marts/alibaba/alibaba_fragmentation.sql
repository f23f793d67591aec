{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with alike_servers as (
    select
        source,
        day,
        trace_hour,
        cluster,
        gpu_model,
        floor(free_gpus)::integer as whole_gpus,
        -- No shape asks for more than 16 cores a GPU, so servers that differ only beyond that are alike.
        least(floor(free_cpu_cores), 16 * whole_gpus)::integer as whole_cores,
        count(*) as servers,
        sum(free_gpus) as free_gpu_sum
    from {{ ref('int_alibaba__free_capacity') }}
    where pod_rows is not null and cpu_cores is not null
    group by all
),

fitted as (
    select
        *,
        whole_gpus // request_gpus as fit_by_gpus,
        least(fit_by_gpus, whole_cores // request_cpu_cores) as fit
    from alike_servers
    cross join {{ alibaba_request_shapes() }}
)

select
    source,
    day,
    trace_hour,
    cluster,
    gpu_model,
    request_gpus,
    request_cpu_cores,
    sum(free_gpu_sum) as free_gpus,
    sum(servers * fit * request_gpus)::double as usable_gpus,
    sum(free_gpu_sum - servers * whole_gpus) as fractional_gpus,
    sum(servers * (whole_gpus % request_gpus))::double as stranded_gpus,
    sum(servers * (fit_by_gpus - fit) * request_gpus)::double as short_of_cpu_gpus,
    {{ alibaba_partition() }} as source_partition
from fitted
group by source, day, trace_hour, cluster, gpu_model, request_gpus, request_cpu_cores
