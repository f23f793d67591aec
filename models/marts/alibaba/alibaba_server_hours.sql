{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

with pod_rows as (
    select
        trace_hour,
        machine_id,
        priority = 'HP' as is_hp,
        priority = 'LP' as is_lp,
        is_standby,
        1::bigint as pod_rows,
        requested_cpu_cores,
        greatest(requested_gpus, 0) as requested_gpus,
        gpu_hours,
        if(requested_gpus > 0, gpu_hours, 0) as requested_gpu_hours,
        if(requested_gpus > 0, job_type, null) as job_type
    from {{ ref('stg_alibaba__pod_hourly') }}
    union all by name
    select
        * exclude (priority),
        priority = 'HP' as is_hp
    from {{ ref('stg_alibaba__pod_hourly_cpu_sums') }}
),

pods as (
    select
        trace_hour,
        machine_id,
        sum(pod_rows)::bigint as pod_rows,
        sum(if(is_hp, pod_rows, 0))::bigint as hp_pod_rows,
        sum(gpu_hours) as held_gpu_hours,
        sum(if(is_hp and not is_standby, requested_gpu_hours, 0)) as hp_gpu_hours,
        sum(if(is_hp and is_standby, requested_gpu_hours, 0)) as standby_gpu_hours,
        sum(if(is_lp, requested_gpu_hours, 0)) as lp_gpu_hours,
        sum(if(is_lp and is_standby, requested_gpu_hours, 0)) as lp_standby_gpu_hours,
        sum(if(is_hp, requested_gpus, 0)) as hp_requested_gpus,
        sum(requested_cpu_cores) as requested_cpu_cores,
        sum(if(is_hp, requested_cpu_cores, 0)) as hp_requested_cpu_cores,
        nullif(concat_ws(
            ',',
            if(bool_or(job_type = 'dev'), 'dev', null),
            if(bool_or(job_type = 'offline_inference'), 'offline_inference', null),
            if(bool_or(job_type = 'online_inference'), 'online_inference', null),
            if(bool_or(job_type = 'training'), 'training', null)
        ), '') as job_types
    from pod_rows
    group by trace_hour, machine_id
),

-- Of a server's repeated rows in one hour, the last counts.
servers as (
    select * from {{ ref('stg_alibaba__server_hourly') }}
    qualify row_number() over (partition by trace_hour, machine_id order by line desc) = 1
),

traffic as (
    select
        trace_hour,
        machine_id,
        count(*) as readings,
        avg(received_gibps) as received_gibps,
        avg(sent_gibps) as sent_gibps
    from {{ ref('stg_alibaba__network_hourly') }}
    group by trace_hour, machine_id
),

joined as (
    select
        *,
        -- A server without pods held nothing, but only if that hour's pod file is loaded.
        if(trace_hour in (select files.trace_hour from {{ ref('stg_alibaba__pod_hourly_files') }} as files), 0, null)
            as no_pods
    from pods
    full join servers using (trace_hour, machine_id)
    full join traffic using (trace_hour, machine_id)
)

select
    'alibaba' as source,
    (trace_hour // 24)::integer as day,
    trace_hour,
    machine_id,
    line is not null as is_listed,
    cluster,
    switch_id,
    gpu_model,
    gpus,
    cpu_cores,
    {%- for name in [
        'pod_rows', 'hp_pod_rows', 'held_gpu_hours', 'hp_gpu_hours', 'standby_gpu_hours', 'lp_gpu_hours',
        'lp_standby_gpu_hours', 'hp_requested_gpus', 'requested_cpu_cores', 'hp_requested_cpu_cores'
    ] %}
        coalesce({{ name }}, no_pods) as {{ name }},
    {%- endfor %}
    job_types,
    readings is not null as has_network_row,
    received_gibps,
    sent_gibps,
    {{ alibaba_partition('trace_hour // 24') }} as source_partition
from joined
