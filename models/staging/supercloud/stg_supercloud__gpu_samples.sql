{{ config(meta={'slice_by': 'shard'}) }}

select
    id_job as job_id,
    node as machine_id,
    timezone('UTC', timezone('America/New_York', make_timestamp(round("timestamp" * 1000)::bigint * 1000)))
        as sampled_at,
    * exclude (id_job, node, "timestamp")
from {{ source('supercloud', 'gpu_samples') }}
