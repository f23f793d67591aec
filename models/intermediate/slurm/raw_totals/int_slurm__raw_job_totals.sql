with attempts as (
    select
        * exclude (parts, typed_gpus),
        count(*) filter (is_restart is not true) over (partition by cluster, job_id order by submit_s) as job_number,
        {{ raw_slurm_status('word') }} as status
    from {{ ref('int_slurm__raw_attempts') }}
),

-- A job is what its last record says, on the GPU model that it last ran on.
jobs as (
    select
        cluster,
        job_id,
        job_number,
        {% for column in ['user_id', 'account', 'virtual_cluster', 'qos', 'status'] %}
            arg_max_null(attempts.{{ column }}, attempts.submit_s) as {{ column }},
        {% endfor %}
        arg_max_null(attempts.gpu_model, (coalesce(attempts.start_s, 0), attempts.submit_s)) as gpu_model,
        min(attempts.submit_s) as submit_s,
        min(attempts.start_s) as start_s,
        min(attempts.start_s) - min(attempts.submit_s) as wait_s,
        min(attempts.start_s) - arg_min_null(eligible_s, attempts.submit_s) as eligible_wait_s,
        sum(attempts.run_s) as run_s,
        max(attempts.gpus) as gpus,
        sum(attempts.gpu_seconds) as gpu_seconds
    from attempts
    group by cluster, job_id, job_number
),

-- An attempt that names no account, partition or QOS has its job's.
spans as (
    select
        attempts.* replace (
            {% for column in ['account', 'virtual_cluster', 'qos'] %}
                if(
                    coalesce(attempts.account, attempts.virtual_cluster, attempts.qos) is null,
                    jobs.{{ column }}, attempts.{{ column }}
                ) as {{ column }},
            {% endfor %}
            case word when 'requeued' then word when 'resizing' then 'resized' else attempts.status end as status
        ),
        attempts.start_s - attempts.submit_s as wait_s
    from attempts
    inner join jobs using (cluster, job_id, job_number)
    where attempts.start_s is not null
)

select
    'slurm' as source,
    cluster,
    {{ sum_jobs(['user_id', 'account', 'virtual_cluster', 'qos', 'gpu_model', 'eligible_wait_s']) }}
from jobs
group by cluster
union all by name
select
    'slurm' as source,
    cluster,
    {{ sum_spans(['account', 'virtual_cluster', 'qos']) }}
from spans
group by cluster
