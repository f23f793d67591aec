with records as not materialized (
    select * from {{ this_slice('int_slurm__raw_records') }}
),

lists as (
    select distinct unnest([alloc_tres, typed_tres, split_tres]) as tres from records
),

resources as (
    select
        tres,
        string_split(unnest(string_split(replace(lower(tres), ' ', ''), ',')), '=') as pair
    from lists
),

amounts as (
    select
        tres,
        pair[1] as resource,
        if(resource like 'gres/gpu:%', resource[10:], null) as gpu_model,
        try_cast(rtrim(pair[2], 'k') as double) * if(pair[2] like '%k', 1024, 1) as amount
    from resources
),

-- The plain count already includes the counts by model.
sizes as (
    select
        tres,
        sum(amount) filter (gpu_model is not null) as typed_gpus,
        round(coalesce(max(amount) filter (resource = 'gres/gpu'), typed_gpus)) as gpus,
        string_agg(gpu_model, '+' order by gpu_model) as models,
        list({ 'gpu_model': gpu_model, 'gpus': amount }) filter (gpu_model is not null) as parts  -- noqa: PRS
    from amounts
    group by tres
)

select
    records.source,
    records.cluster,
    records.job_id_raw as job_id,
    records.is_restart,
    nullif(records.user_name, '') as user_id,
    records.account,
    records.partition_name as virtual_cluster,
    records.qos,
    lower(records.state_word) as word,
    epoch(records.submit_utc) as submit_s,
    records.eligible_s,
    records.start_s,
    if(records.start_s is null, null, records.end_s) as end_s,
    if(records.end_s > records.start_s, records.end_s - records.start_s, null) as run_s,
    if(records.start_s is null, null, allocated.gpus) as gpus,
    allocated.gpus * run_s as gpu_seconds,
    typed.models as gpu_model,
    split.parts,
    split.typed_gpus
from records
left join sizes as allocated on records.alloc_tres = allocated.tres
left join sizes as typed on records.typed_tres = typed.tres
left join sizes as split on records.split_tres = split.tres
