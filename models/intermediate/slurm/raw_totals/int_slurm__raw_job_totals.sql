with records as (
    select
        cluster,
        state_word,
        epoch(submit_utc) as submit_s,
        start_s,
        if(start_s is null, null, end_s) as end_s,
        alloc_tres,
        is_restart
    from {{ this_slice('int_slurm__raw_records') }}
),

resources as (
    select
        alloc_tres,
        string_split(unnest(string_split(replace(lower(alloc_tres), ' ', ''), ',')), '=') as pair
    from (select distinct alloc_tres from records) as lists
),

amounts as (
    select
        alloc_tres,
        pair[1] as resource,
        try_cast(rtrim(pair[2], 'k') as double) * if(pair[2] like '%k', 1024, 1) as amount
    from resources
),

-- The plain count already includes the counts by model.
sizes as (
    select
        alloc_tres,
        round(coalesce(
            max(amount) filter (resource = 'gres/gpu'), sum(amount) filter (resource like 'gres/gpu:%')
        )) as gpus
    from amounts
    group by alloc_tres
)

select
    'slurm' as source,
    cluster,
    count(*) filter (is_restart is not true) as jobs,
    count(*) filter (state_word = 'COMPLETED') as completed_jobs,
    count(start_s) as spans,
    fsum(gpus * (end_s - start_s)) filter (end_s > start_s) as gpu_seconds,
    min(submit_s) as first_submit_s,
    favg(submit_s) filter (is_restart is not true) as mean_submit_s,
    min(start_s) as first_start_s,
    favg(start_s) as mean_start_s,
    max(end_s) as last_end_s
from records
left join sizes using (alloc_tres)
group by cluster
