{{ config(materialized='incremental', meta={'slice_by': 'jobs'}) }}

with exported as (
    select
        source_partition,
        cluster,
        job_id_raw,
        job_id,
        "user" as user_name,
        submit,
        submit_utc,
        regexp_extract(upper(state), '^[A-Z_]*') as state_word,
        state_word in ('RUNNING', 'SUSPENDED') as is_running,
        if(state_word in ('PENDING', 'REVOKED') or len(nodes) = 0, null, epoch(start_utc)) as start_s,
        coalesce(epoch(end_utc), if(is_running, epoch(start_utc) + elapsed_raw, null)) as end_s,
        end_utc is null as is_open,
        nodes,
        alloc_tres,
        coalesce(list_position(['REVOKED', 'PENDING'], state_word), 4 - is_running::integer) as stage,
        coalesce(elapsed_raw, 0) as elapsed_s,
        (revision::hugeint << 80) + (line::hugeint << 32) + file_number as place
    from {{ source('slurm', 'sacct') }}
    where not is_step
),

ranked as (
    select * from exported
    qualify submit_utc = arg_max(submit_utc, (stage, elapsed_s, place)) over (partition by cluster, job_id_raw, submit)
),

copies as (
    select
        *,
        row_number() over best_first as rank,
        first_value(start_s) over best_first as best_start_s,
        first_value(end_s) over best_first as best_end_s
    from ranked
    window best_first as (
        partition by cluster, job_id_raw, submit_utc order by stage desc, end_s desc, elapsed_s desc, place desc
    )
),

-- The other copies may be earlier or later pieces of the record, or have more columns.
records as (
    select
        source_partition,
        cluster,
        job_id_raw,
        submit_utc,
        arg_min(job_id, rank) as job_id,
        coalesce(arg_min(user_name, rank), '') as user_name,
        arg_min(state_word, rank) as state_word,
        min(start_s) filter (
            best_start_s is not null
            and (rank = 1 or (end_s > start_s and (not is_open or end_s >= best_start_s)))
        ) as start_s,
        max(end_s) filter (rank = 1 or (end_s > start_s and start_s >= best_end_s)) as end_s,
        arg_min(array_to_string(nodes, ' '), rank) filter (start_s is not null) as node_names,
        arg_min(alloc_tres, rank) filter (
            regexp_matches(lower(replace(alloc_tres, ' ', '')), 'gres/(gpu|shard|mps)(:[^=]*)?=0*[1-9]')
        ) as alloc_tres
    from copies
    group by all
),

linked as (
    select
        *,
        lag(state_word) over same_id as state_before,
        state_before in ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'RESIZING')
        and lag(user_name) over same_id = user_name as is_restart
    from records
    window same_id as (partition by cluster, job_id_raw order by submit_utc)
)

select
    'slurm' as source,
    * exclude (state_before, user_name) replace (
        if(is_restart and state_before = 'RESIZING' and start_s < epoch(submit_utc), epoch(submit_utc), start_s)
            as start_s
    )
from linked
