{{ config(meta={'slice_by': 'shard'}) }}

select
    source_partition,
    file_number,
    id_job as job_id,
    node as machine_id,
    regexp_replace(step, '\.0+$', '') as step,
    series as task,
    "minute" as utc_minute,
    samples,
    cpu_utilization_mean / 100 as cpu_cores_used,
    rss_peak / 1048576 as peak_rss_gib,
    read_mb_sum as read_mb,
    write_mb_sum as written_mb
from {{ source('supercloud', 'cpu_minutes') }}
