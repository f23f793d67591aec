{{ config(materialized='incremental', meta={'slice_by': 'job_group', 'only_with': ['placements']}) }}

with placements as not materialized (
    select * from {{ ref('int_placements') }}
    where machine_id is not null
),

-- Where the parts of a span start and end on their own, the machine's row has the most GPUs that they held at once.
changes as (
    select
        hash(job_key, span_number, machine_id) as place,
        unnest([start_offset_s, end_offset_s]) as moment_s,
        unnest([gpus, -gpus]) as gpus
    from placements
    where end_offset_s > start_offset_s and gpus > 0
),

levels as (
    select
        place,
        round(sum(gpus) over (partition by place order by moment_s), 6) as gpus
    from changes
),

peaks as (
    select
        place,
        max(gpus) as gpus
    from levels
    group by place
),

parts as (
    select
        job_key,
        span_number,
        machine_id,
        max(gpus) as gpus
    from placements
    where start_offset_s is not null
    group by all
),

machines as (
    select
        job_key,
        span_number,
        machine_id,
        gpus,
        gpu_indexes
    from placements
    where start_offset_s is null
    union all by name
    select parts.* replace (coalesce(peaks.gpus, parts.gpus) as gpus)
    from parts
    left join peaks on hash(parts.job_key, parts.span_number, parts.machine_id) = peaks.place
)

select
    spans.source,
    spans.cluster,
    spans.job_id,
    machines.*,
    spans.source_partition
from machines
inner join {{ this_slice('job_spans') }} as spans using (job_key, span_number)
