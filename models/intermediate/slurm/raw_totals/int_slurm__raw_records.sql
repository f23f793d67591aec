with exported as (
    select
        cluster,
        job_id_raw,
        job_id,
        coalesce("user", '') as user_name,
        submit,
        submit_utc,
        regexp_extract(upper(state), '^[A-Z_]*') as state_word,
        state_word in ('RUNNING', 'SUSPENDED') as is_running,
        if(state_word = 'PENDING' or len(nodes) = 0, null, epoch(start_utc)) as start_s,
        coalesce(epoch(end_utc), if(is_running, epoch(start_utc) + elapsed_raw, null)) as end_s,
        nodes,
        alloc_tres,
        [if(state_word = 'PENDING', 0, 2 - is_running::integer), coalesce(elapsed_raw, 0), revision, line, file_number]
            as knowledge
    from {{ source('slurm', 'sacct') }}
    where not is_step
),

as_printed as (
    select * from exported
    qualify row_number() over (partition by cluster, job_id_raw, submit order by knowledge desc) = 1
)

select * exclude (submit, is_running, knowledge) from as_printed
qualify row_number() over (partition by cluster, job_id_raw, submit_utc order by knowledge desc) = 1
