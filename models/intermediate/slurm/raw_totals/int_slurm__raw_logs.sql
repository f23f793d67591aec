{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

select distinct
    'slurm' as source,
    source_partition,
    cluster,
    job_id,
    node
from {{ source('slurm', 'nvidia_smi') }}
