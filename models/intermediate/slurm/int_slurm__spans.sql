{{ config(meta={'slice_by': 'job_group'}) }}

select
    source,
    cluster,
    job_id,
    job_key,
    span_number,
    started_at,
    ended_at,
    gpus,
    node_count as nodes,
    cpu_cores,
    submitted_at,
    case state_name
        when 'REQUEUED' then 'requeued'
        when 'RESIZING' then 'resized'
        else {{ slurm_status('state_name') }}
    end as status,
    if(status = 'unfinished', 'end', null) as censored,
    if(status = 'unfinished', null, exit_code) as exit_code,
    if(status = 'unfinished', null, exit_signal) as exit_signal,
    account,
    virtual_cluster,
    qos,
    is_runaway,
    source_partition
from {{ this_slice('int_slurm__records') }}
where span_number is not null
