{{ config(materialized='table') }}

with quotas as (
    select
        cluster,
        day,
        virtual_clusters as headings,
        unnest(virtual_clusters) as heading,
        unnest(virtual_cluster_gpus) as gpus
    from {{ ref('int_helios__capacity_days') }}
),

names as (
    select distinct
        cluster,
        virtual_cluster
    from {{ ref('stg_helios__cluster_log') }}
),

-- A re-saved capacity file may have its headings in another case, or as words. The log's spelling counts.
spellings as (
    select
        cluster,
        lower(virtual_cluster) as folded,
        min(virtual_cluster) as spelling
    from names
    group by all
    having count(*) = 1
)

select
    'helios' as source,
    quotas.cluster,
    coalesce(spellings.spelling, quotas.heading) as virtual_cluster,
    quotas.day,
    max(quotas.gpus) as gpus
from quotas
left join spellings
    on
        quotas.cluster = spellings.cluster
        and lower(replace(quotas.heading, ' ', '')) = spellings.folded
        and not list_contains(quotas.headings, spellings.spelling)
group by all
