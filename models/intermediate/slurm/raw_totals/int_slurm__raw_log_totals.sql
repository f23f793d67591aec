{{ config(materialized='incremental', meta={'slice_by': 'job_group'}) }}

with samples as (
    select
        source_partition,
        cluster,
        job_id as file_id,
        node,
        time_zone,
        revision,
        "index" as gpu,
        epoch(date_trunc('minute', timestamp_utc)) as minute_s,
        count(*) as samples,
        count(utilization_gpu) as read_samples,
        sum(utilization_gpu) as util_sum
    from {{ source('slurm', 'nvidia_smi') }}
    group by all
),

-- A log that was loaded again in another zone was corrected.
corrected as (
    select * from samples
    qualify time_zone = arg_max(time_zone, revision) over (partition by source_partition, cluster, file_id, node)
),

named as (
    select
        *,
        unnest(list_distinct([job_id_raw, job_id])) as file_id
    from {{ this_slice('int_slurm__raw_records') }}
),

copies as (
    select
        source_partition,
        cluster,
        job_id_raw,
        submit_utc,
        node,
        gpu,
        minute_s,
        revision,
        sum(samples) as sample_count,
        sum(util_sum) / sum(read_samples) as util
    from corrected
    inner join named using (source_partition, cluster, file_id)
    where list_contains(string_split(node_names, ' '), node) and minute_s >= start_s and minute_s < end_s
    group by all
),

-- Of the copies of a minute, the fullest counts.
readings as (
    select
        source_partition,
        util
    from copies
    qualify row_number() over (
        partition by cluster, job_id_raw, submit_utc, node, gpu, minute_s order by sample_count desc, revision desc
    ) = 1
)

select
    'slurm' as source,
    source_partition,
    count(util) as observed_gpu_minutes,
    count(*) filter (util = 0) as idle_gpu_minutes,
    fsum(util) as summed_util_pct
from readings
group by source_partition
