{{ config(meta={'slice_by': 'job_group'}) }}

-- A job whose log names no model has those of the nodes that it last ran on.
with spans as (
    select
        job_key,
        span_number,
        string_agg(distinct gpu_model, '+' order by gpu_model) as node_models,
        bool_or(is_mig) as is_on_mig
    from {{ this_slice('int_slurm__node_gpus') }}
    group by job_key, span_number
),

nodes as (
    select
        job_key,
        arg_max_null(node_models, span_number) as node_models,
        bool_or(is_on_mig) as is_on_mig
    from spans
    group by job_key
)

select
    source,
    cluster,
    job_id,
    job_key,
    user_id,
    virtual_cluster,
    {{ slurm_status('state_name') }} as status,
    source_status,
    first_submitted_at as submitted_at,
    coalesce(job_gpu_model, node_models) as gpu_model,
    job_gpu_model is null and node_models is not null as is_gpu_model_from_node,
    account,
    qos,
    time_limit_s,
    array_job_id,
    first_eligible_at as eligible_at,
    coalesce(job_gpu_sharing, if(is_on_mig, 'mig', null)) as gpu_sharing,
    requested_gpus,
    source_partition
from {{ this_slice('int_slurm__records') }}
left join nodes using (job_key)
where is_last_record
