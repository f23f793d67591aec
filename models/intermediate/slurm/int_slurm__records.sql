{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

{% set filled_in = [
    'shown_job_id', 'user_id', 'account', 'virtual_cluster', 'qos', 'time_limit_s', 'array_job_id', 'eligible_at',
    'gpu_model', 'gpu_sharing', 'card_parts', 'gpus_by_model', 'cpu_cores', 'memory_gib', 'node_count', 'billing',
    'requested_gpus', 'requested_gpu_models', 'requested_cpu_cores', 'requested_memory_gib'
] %}
{% set restarting = "('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'RESIZING')" %}

-- Most ids have one row, and are spared the sorting below.
with exported as materialized (
    select
        * exclude (time_zone),
        case state_name
            when 'REVOKED' then 0 when 'PENDING' then 1 when 'RUNNING' then 2 when 'SUSPENDED' then 2 else 3
        end as stage
    from {{ ref('stg_slurm__sacct') }}
),

repeated_ids as (
    select
        cluster,
        job_id
    from exported
    group by all
    having count(*) > 1
),

-- The same printed record is not two because one of its exports is still to be loaded again in the right zone.
in_one_zone as (
    select exported.* from exported
    semi join repeated_ids using (cluster, job_id)
    qualify submitted_at = first_value(submitted_at) over (
        partition by cluster, job_id, printed_submit
        order by stage desc, coalesce(elapsed_s, 0) desc, revision desc, line desc, file_number desc
    )
),

-- Of a record's copies, finished beats running beats pending, a whole line beats one that may be cut, and then the
-- one that got furthest wins.
copies as (
    select
        *,
        row_number() over best_first as place,
        first_value(started_at) over best_first as best_start,
        first_value(ended_at) over best_first as best_end,
        first_value(stage) over best_first as best_stage
    from in_one_zone
    window best_first as (
        partition by cluster, job_id, submitted_at
        order by
            stage desc, may_be_cut asc, if(stage = 3, ended_at - started_at, null) desc, ended_at desc,
            coalesce(elapsed_s, 0) desc, revision desc, line desc, file_number desc
    )
),

-- `sacct --truncate` cuts a record into pieces, and prints an End for each. A copy that was running has no End, and is
-- no piece. Nothing that was running comes after a finished copy.
pieces as (
    select
        *,
        ended_at > started_at and not may_be_cut as has_run,
        has_run and started_at < best_start and (has_stated_end or (stage = best_stage and ended_at >= best_start))
            as is_earlier_piece,
        has_run and started_at >= best_end and stage = best_stage as is_later_piece,
        stage = 3 and not may_be_cut and not coalesce(has_run and (is_later_piece or ended_at <= best_start), false)
            as must_agree
    from copies
),

-- The other copies add the columns that the best lacks, and its other pieces.
records as materialized (
    select
        * exclude (best_start, best_end, best_stage, place, has_run, is_earlier_piece, is_later_piece, must_agree)
        replace (
            {% for column in filled_in %}
                first_value({{ column }} ignore nulls) over all_copies as {{ column }},
            {% endfor %}
            {% for column in ['exit_code', 'exit_signal'] %}
                first_value(if(stage = best_stage, {{ column }}, null) ignore nulls) over all_copies as {{ column }},
            {% endfor %}
            coalesce(first_value(nullif(gpus, 0) ignore nulls) over all_copies, 0) as gpus,
            first_value(if(started_at is null, null, machines) ignore nulls) over all_copies as machines,
            least(started_at, min(if(is_earlier_piece, started_at, null)) over all_copies) as started_at,
            greatest(ended_at, max(if(is_later_piece, ended_at, null)) over all_copies) as ended_at
        ),
        coalesce(
            {% for value in ['state_name', 'started_at', 'ended_at', 'nullif(gpus, 0)', 'user_id', 'account'] %}
                min(if(must_agree, {{ value }}, null)) over all_copies
                != max(if(must_agree, {{ value }}, null)) over all_copies {{ 'or' if not loop.last }}
            {% endfor %},
            false
        ) as has_conflict
    from pieces
    window
        all_copies as (
            partition by cluster, job_id, submitted_at
            order by stage < 2, may_be_cut, place rows between unbounded preceding and unbounded following
        )
    qualify pieces.place = 1
),

-- One record can have two Submits. A local time in the hour that is printed twice is read as the earlier hour, where
-- another export has the later. Or all its times are shifted, because an export was read in the wrong zone.
twins as materialized (
    select
        early.cluster,
        early.job_id,
        early.submitted_at as early_submit,
        late.submitted_at as late_submit,
        late.submitted_at - early.submitted_at as shift,
        shift = interval 1 hour
        and coalesce(early.started_at >= late_submit, early.ended_at > late_submit, true)
        and coalesce(early.started_at = late.started_at, true) as is_repeated_hour,
        (late.stage, coalesce(late.elapsed_s, 0), if(is_repeated_hour, 1, late.revision))
        >= (early.stage, coalesce(early.elapsed_s, 0), if(is_repeated_hour, 0, early.revision)) as late_is_best
    from records as early
    inner join records as late using (cluster, job_id)
    where
        shift > interval 0 hour and shift < interval 24 hour and epoch(shift) % 900 = 0
        and early.user_id is not distinct from late.user_id
        and (is_repeated_hour or (
            (early.revision, early.file_number) != (late.revision, late.file_number)
            and coalesce(early.machines = late.machines, true)
            and coalesce(late.started_at - early.started_at, late.ended_at - early.ended_at) = shift
            and (2 in (early.stage, late.stage) or late.ended_at - early.ended_at = shift)
            and not ((early.stage = 2 or early.state_name in {{ restarting }}) and late_submit >= early.ended_at)
        ))
),

verdicts as (
    select
        cluster,
        job_id,
        submitted_at,
        bool_and(is_best) as is_best,
        max(late_submit) filter (is_repeated_hour) as true_submit,
        not bool_and(is_repeated_hour) as has_other_zone
    from (
        select
            twins.*,
            unnest([early_submit, late_submit]) as submitted_at,
            unnest([not late_is_best, late_is_best]) as is_best
        from twins
    ) as both_sides
    group by all
),

single_records as (
    select
        records.* replace (
            coalesce(true_submit, submitted_at) as submitted_at,
            if(eligible_at < true_submit, eligible_at + (true_submit - submitted_at), eligible_at) as eligible_at,
            has_conflict or has_other_zone is true as has_conflict
        )
    from records
    left join verdicts using (cluster, job_id, submitted_at)
    where is_best is not false
),

linked as (
    select
        *,
        lag(state_name, 1, '') over same_id as previous_state,
        lag(coalesce(user_id, '')) over same_id as previous_user,
        lag(coalesce(ended_at, started_at, submitted_at)) over same_id as previous_end,
        previous_state in {{ restarting }}
        and previous_user = coalesce(user_id, '')
        and submitted_at <= previous_end + interval 1 day as is_restart
    from single_records
    window same_id as (partition by cluster, job_id order by submitted_at)
),

-- After a resize, Slurm may repeat the job's first start. The new size holds from the new record's submission.
grouped as (
    select
        * exclude (previous_state, previous_user, previous_end, is_restart) replace (
            if(is_restart and previous_state = 'RESIZING' and started_at < submitted_at, submitted_at, started_at)
                as started_at
        ),
        max(if(is_restart, null, submitted_at)) over (partition by cluster, job_id order by submitted_at)
            as first_submitted_at
    from linked
),

numbered as (
    select
        *,
        count(started_at) over same_job as spans_so_far,
        lead(submitted_at) over same_job is null as is_last_record,
        first_value(eligible_at) over same_job as first_eligible_at,
        last_value(gpu_sharing ignore nulls) over same_job as job_gpu_sharing,
        arg_max_null(gpu_model, (started_at is not null, started_at, submitted_at)) over same_job as job_gpu_model
    from grouped
    window same_job as (partition by cluster, job_id, first_submitted_at order by submitted_at)
    union all by name
    select
        exported.*,
        false as has_conflict,
        submitted_at as first_submitted_at,
        (started_at is not null)::integer as spans_so_far,
        true as is_last_record,
        eligible_at as first_eligible_at,
        gpu_sharing as job_gpu_sharing,
        gpu_model as job_gpu_model
    from exported
    anti join repeated_ids using (cluster, job_id)
),

-- Slurm ends a job at its time limit. One that seems to run far beyond it has ended, and slurmdbd missed that.
judged as (
    select
        *,
        coalesce(
            state_name = 'RUNNING' and not has_stated_end and time_limit_s > 0
            and epoch(ended_at - started_at) > greatest(2 * time_limit_s, time_limit_s + 3600),
            false
        ) as is_runaway
    from numbered
)

select
    'slurm' as source,
    * exclude (
        stage, spans_so_far, printed_submit, has_stated_end, may_be_cut, revision, file_number, line
    ) replace (if(is_runaway, started_at + to_seconds(time_limit_s), ended_at) as ended_at),
    {{ job_key("'slurm'", 'cluster', 'job_id', 'epoch_us(first_submitted_at)') }} as job_key,
    if(started_at is null, null, spans_so_far)::integer as span_number,
    is_last_record and spans_so_far = 0 as has_never_started
from judged
