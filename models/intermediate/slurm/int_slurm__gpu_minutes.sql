{{ config(meta={'slice_by': ['day', 'job_group']}) }}

select * from {{ ref('int_slurm__log_minutes') }}
union all by name
{{ minutes_of_samples(ref('stg_slurm__gpu_samples'), this_slice('int_slurm__host_spans')) }}
