{{ config(materialized='incremental', meta={'slice_by': 'jobs'}) }}

{% set filled_in = [
    'shown_job_id', 'user_id', 'account', 'virtual_cluster', 'qos', 'time_limit_s', 'array_job_id', 'eligible_at',
    'gpu_model', 'gpu_sharing', 'gpus_by_model', 'cpu_cores', 'memory_gib', 'node_count', 'requested_gpus'
] %}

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

-- The same printed record is not two because one export was given the wrong zone.
in_one_zone as (
    select exported.* from exported
    semi join repeated_ids using (cluster, job_id)
    qualify submitted_at = first_value(submitted_at) over (
        partition by cluster, job_id, printed_submit
        order by stage desc, coalesce(elapsed_s, 0) desc, revision desc, line desc, file_number desc
    )
),

-- Of a record's copies, finished beats running beats pending, and then the one that got furthest wins.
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
        order by stage desc, ended_at desc, coalesce(elapsed_s, 0) desc, revision desc, line desc, file_number desc
    )
),

-- The other copies add the columns that the best lacks, and the pieces that `sacct --truncate` cut off.
records as (
    select
        * exclude (best_start, best_end, best_stage, place) replace (
            {% for column in filled_in %}
                first_value({{ column }} ignore nulls) over all_copies as {{ column }},
            {% endfor %}
            {% for column in ['exit_code', 'exit_signal'] %}
                first_value(if(stage = best_stage, {{ column }}, null) ignore nulls) over all_copies as {{ column }},
            {% endfor %}
            coalesce(first_value(nullif(gpus, 0) ignore nulls) over all_copies, 0) as gpus,
            first_value(if(started_at is null, null, machines) ignore nulls) over all_copies as machines,
            if(started_at is null, null, least(started_at, min(
                if(ended_at > started_at and (has_stated_end or ended_at >= best_start), started_at, null)
            ) over all_copies)) as started_at,
            greatest(
                ended_at, max(if(started_at >= best_end and ended_at > started_at, ended_at, null)) over all_copies
            ) as ended_at
        )
    from copies
    window
        all_copies as (
            partition by cluster, job_id, submitted_at
            order by place rows between unbounded preceding and unbounded following
        )
    qualify copies.place = 1
),

linked as (
    select
        *,
        lag(state_name, 1, '') over same_id as previous_state,
        lag(coalesce(user_id, '')) over same_id as previous_user,
        previous_state in ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'RESIZING')
        and previous_user = coalesce(user_id, '') as is_restart
    from records
    window same_id as (partition by cluster, job_id order by submitted_at)
),

-- After a resize, Slurm may repeat the job's first start. The new size holds from the new record's submission.
grouped as (
    select
        * exclude (previous_state, previous_user, is_restart) replace (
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
        last_value(gpu_sharing ignore nulls) over same_job as job_gpu_sharing
    from grouped
    window same_job as (partition by cluster, job_id, first_submitted_at order by submitted_at)
    union all by name
    select
        exported.*,
        submitted_at as first_submitted_at,
        1 as spans_so_far,
        true as is_last_record,
        eligible_at as first_eligible_at,
        gpu_sharing as job_gpu_sharing
    from exported
    anti join repeated_ids using (cluster, job_id)
)

select
    'slurm' as source,
    * exclude (
        stage, spans_so_far, printed_submit, has_stated_end, eligible_at, gpu_sharing, revision, file_number, line
    ),
    {{ job_key("'slurm'", 'cluster', 'job_id', 'epoch_us(first_submitted_at)') }} as job_key,
    if(started_at is null, null, spans_so_far)::integer as span_number
from numbered
