{{ config(materialized='table') }}

with nodes as (
    select * from {{ ref('stg_slurm__inventory') }}
    qualify row_number() over (partition by cluster, taken_on, revision, machine_id order by line desc) = 1
),

-- Each inventory holds from its day until the next, and the first also for the time before.
periods as (
    select
        cluster,
        taken_on,
        revision,
        if(row_number() over in_order = 1, date '1970-01-01', taken_on) as first_day,
        lead(taken_on, 1, date '9999-01-01') over in_order as next_day
    from nodes
    group by cluster, taken_on, revision
    window in_order as (partition by cluster order by taken_on, revision)
),

-- A resource is written name[:type][:count].
resources as (
    select
        * exclude (gres),
        string_split(unnest(gres), ':') as words
    from nodes
),

amounts as (
    select
        * exclude (words),
        words[1] as resource,
        regexp_matches(words[-1], '^\d+[kmg]?$') as has_count,
        if(has_count, {{ tres_amount('words[-1]') }}, 1) as amount,
        if(len(words) > 1 + has_count::integer and words[2] not in ('', 'no_consume'), words[2], null) as gpu_type,
        {{ mig_share('gpu_type') }} as slice_share
    from resources
),

-- A node lists a model once for each socket that has some.
models as (
    select
        cluster,
        taken_on,
        revision,
        machine_id,
        gpu_type,
        sum(amount)::integer as gpus
    from amounts
    where resource = 'gpu' and amount > 0
    group by all
),

-- Counts are given only where they add up to the node's GPUs, and `gpu_models` can be split at each plus.
mixed as (
    select
        * exclude (gpu_type, gpus),
        list(gpus order by gpu_type) as gpus_by_model
    from models
    group by all
    having count(*) > 1 and bool_and(gpu_type is not null and not contains(gpu_type, '+'))
),

sizes as (
    select
        cluster,
        taken_on,
        revision,
        machine_id,
        cpu_cores,
        memory_gib,
        partitions,
        sum(if(resource = 'gpu', amount, 0))::integer as gpus,
        sum(if(resource = 'gpu', amount * coalesce(slice_share, 1), 0)) as card_total,
        sum(amount) filter (resource = 'shard') as shards,
        sum(amount) filter (resource = 'mps') as mps,
        list(distinct gpu_type order by gpu_type) filter (resource = 'gpu' and amount > 0) as gpu_types,
        list(distinct coalesce(slice_share, 1)) filter (resource = 'gpu' and amount > 0) as card_shares,
        bool_and(slice_share is not null) filter (resource = 'gpu' and amount > 0) as is_mig
    from amounts
    group by all
)

select
    sizes.* exclude (taken_on, revision, gpu_types, card_shares),
    periods.first_day,
    periods.next_day,
    nullif(array_to_string(sizes.gpu_types, '+'), '') as gpu_models,
    mixed.gpus_by_model,
    -- A job that names no model may have had any of the node's GPUs, so these two are known only if all are alike.
    if(len(sizes.gpu_types) = 1, sizes.gpu_types[1], null) as gpu_model,
    if(len(sizes.card_shares) = 1, sizes.card_shares[1], null) as gpu_card_share,
    ceil(round(sizes.card_total, 6))::integer as cards
from sizes
inner join periods using (cluster, taken_on, revision)
left join mixed using (cluster, taken_on, revision, machine_id)
where periods.first_day < periods.next_day
