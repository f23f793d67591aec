{{ config(meta={'slice_by': 'shard'}) }}

select
    source_partition,
    file_number,
    id_job as job_id,
    node as machine_id,
    regexp_replace(step, '\.0+$', '') as step,
    series as task,
    elapsed_time as elapsed_s,
    avg_cpu_utilization / 100 as cpu_cores_used,
    max_rss / 1048576 as peak_rss_gib,
    sum_read_mb as read_mb,
    sum_write_mb as written_mb
from {{ source('supercloud', 'cpu_summary') }}
