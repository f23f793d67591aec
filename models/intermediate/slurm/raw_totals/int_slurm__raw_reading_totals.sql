select * exclude (source_partition) from {{ ref('int_slurm__raw_log_totals') }}
union all by name
select * exclude (source_partition) from {{ ref('int_slurm__raw_sample_totals') }}
