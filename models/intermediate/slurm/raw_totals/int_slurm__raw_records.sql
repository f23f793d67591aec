{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

with exported as (
    select
        source_partition,
        cluster,
        job_id_raw,
        job_id,
        "user" as user_name,
        account,
        "partition" as partition_name,
        qos,
        time_limit_s,
        submit,
        submit_utc,
        epoch(eligible_utc) as eligible_s,
        regexp_extract(upper(state), '^[A-Z_]*') as state_word,
        if(state_word in ('PENDING', 'REVOKED') or len(nodes) = 0, null, epoch(start_utc)) as start_s,
        coalesce(epoch(end_utc), start_s + elapsed_raw) as end_s,
        end_utc is null as is_open,
        may_be_cut is true as is_cut,
        nullif(nodes, ['(unknown)']) as nodes,
        alloc_tres,
        replace(lower(alloc_tres), ' ', '') as tres,
        (strlen(tres) - strlen(replace(tres, 'gres/gpu:', ''))) // 9 as models,
        models = 1 and try_cast(regexp_extract(tres, 'gres/gpu:[^=]+=(\d+)', 1) as bigint)
        < try_cast(regexp_extract(tres, 'gres/gpu=(\d+)', 1) as bigint) as is_partly_typed,
        coalesce(list_position(['REVOKED', 'PENDING'], state_word), if(state_word in ('RUNNING', 'SUSPENDED'), 3, 4))
            as stage,
        coalesce(elapsed_raw, 0) as elapsed_s,
        revision,
        file_number,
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
        rank + (is_cut::bigint << 40) + ((stage < 3)::bigint << 41) as trust,
        first_value(start_s) over best_first as best_start_s,
        first_value(end_s) over best_first as best_end_s,
        stage = first_value(stage) over best_first as is_as_far
    from ranked
    window best_first as (
        partition by cluster, job_id_raw, submit_utc
        order by
            stage desc, is_cut asc, if(stage = 4, end_s - start_s, null) desc, end_s desc, elapsed_s desc, place desc
    )
),

-- The other copies may be earlier or later pieces of the record, or have more columns.
records as materialized (
    select
        source_partition,
        cluster,
        job_id_raw,
        submit_utc,
        {% for column in ['job_id', 'account', 'partition_name', 'qos', 'time_limit_s', 'eligible_s'] %}
            arg_min({{ column }}, trust) as {{ column }},
        {% endfor %}
        coalesce(arg_min(user_name, trust), '') as user_name,
        {% for column in ['state_word', 'is_open', 'stage', 'elapsed_s', 'revision', 'file_number'] %}
            arg_min({{ column }}, rank) as {{ column }},
        {% endfor %}
        min(start_s) filter (
            best_start_s is not null
            and (
                rank = 1
                or (end_s > start_s and not is_cut and (not is_open or (is_as_far and end_s >= best_start_s)))
            )
        ) as start_s,
        max(end_s) filter (rank = 1 or (end_s > start_s and not is_cut and is_as_far and start_s >= best_end_s))
            as end_s,
        arg_min(array_to_string(nodes, ' '), trust) filter (start_s is not null) as node_names,
        coalesce(
            arg_min(alloc_tres, trust) filter (regexp_matches(tres, 'gres/gpu(:[^=]*)?=0*[1-9]')),
            arg_min(alloc_tres, trust) filter (regexp_matches(tres, 'gres/(shard|mps)(:[^=]*)?=0*[1-9]'))
        ) as alloc_tres,
        arg_min(alloc_tres, trust) filter (models > 0) as typed_tres,
        arg_min(alloc_tres, trust) filter (models > 1 or is_partly_typed) as split_tres
    from copies
    group by all
),

-- Two records are one if they differ by the hour that is printed twice, or by the difference between two zones.
pairs as materialized (
    select
        a.cluster,
        a.job_id_raw,
        epoch(b.submit_utc) as later_s,
        later_s - epoch(a.submit_utc) as shift_s,
        shift_s = 3600
        and coalesce(a.start_s >= later_s, a.end_s > later_s, true)
        and coalesce(a.start_s = b.start_s, true) as is_clock_change,
        (a.stage, a.elapsed_s) > (b.stage, b.elapsed_s)
        or ((a.stage, a.elapsed_s) = (b.stage, b.elapsed_s) and a.revision > b.revision and not is_clock_change)
            as keeps_earlier,
        if(keeps_earlier, b.submit_utc, a.submit_utc) as dropped_submit,
        if(keeps_earlier and is_clock_change, a.submit_utc, null) as moved_submit
    from records as a
    inner join records as b using (cluster, job_id_raw, user_name)
    where
        shift_s between 1 and 86399
        and shift_s % 900 = 0
        and (is_clock_change or (
            (a.revision != b.revision or a.file_number != b.file_number)
            and coalesce(a.node_names = b.node_names, true)
            and coalesce(b.start_s - a.start_s, b.end_s - a.end_s) = shift_s
            and (a.stage = 3 or b.stage = 3 or b.end_s - a.end_s = shift_s)
            and not (
                (a.stage = 3 or a.state_word in ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'RESIZING'))
                and later_s >= a.end_s
            )
        ))
),

kept as (
    select
        records.* replace (
            if(moved.later_s is null, submit_utc, submit_utc + interval 1 hour) as submit_utc,
            if(eligible_s < moved.later_s, eligible_s + 3600, eligible_s) as eligible_s
        )
    from records
    anti join pairs
        on
            records.cluster = pairs.cluster
            and records.job_id_raw = pairs.job_id_raw
            and records.submit_utc = pairs.dropped_submit
    left join pairs as moved
        on
            records.cluster = moved.cluster
            and records.job_id_raw = moved.job_id_raw
            and records.submit_utc = moved.moved_submit
),

linked as (
    select
        *,
        lag(state_word) over same_id as state_before,
        state_before in ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'RESIZING')
        and lag(user_name) over same_id = user_name
        and epoch(submit_utc) - lag(coalesce(end_s, start_s, epoch(submit_utc))) over same_id <= 86400 as is_restart
    from kept
    window same_id as (partition by cluster, job_id_raw order by submit_utc)
),

resized as (
    select
        * replace (
            if(is_restart and state_before = 'RESIZING' and start_s < epoch(submit_utc), epoch(submit_utc), start_s)
                as start_s
        )
    from linked
)

select
    'slurm' as source,
    * exclude (state_before, is_open, stage, elapsed_s, revision, file_number, time_limit_s) replace (
        case
            when state_word != 'RUNNING' or not is_open or time_limit_s = 0 then end_s
            when end_s - start_s > 2 * time_limit_s and end_s - start_s > time_limit_s + 3600
                then start_s + time_limit_s
            else end_s
        end as end_s
    )
from resized
