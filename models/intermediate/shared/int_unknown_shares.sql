{{ config(materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['placements']}) }}

-- A shard of unknown size holds no GPU time that hourly_pod_usage could show, yet it makes the hour's cards unknown.
select distinct
    source,
    cluster,
    source_partition,
    {{ each_hour('started_at', 'ended_at') }} as trace_hour
from {{ ref('int_placed_spans') }}
where holds_gpus and sharing_gpus is null
