with stated (measure, figure, published, citation) as (
    values
    ('jobs', 'jobs (README)', 460497, 'The dataset README, which counts more jobs than the release holds'),
    ('jobs', 'jobs (release)', 395914, 'The publisher''s notebook'),
    ('requesting', 'jobs requesting GPUs (README)', 98177, 'The dataset README'),
    ('requesting', 'jobs requesting GPUs (release)', 98176, 'The publisher''s notebook'),
    ('allocated', 'jobs allocated GPUs', 99344, null),
    ('labelled', 'labelled jobs (README)', 3425, 'The dataset README'),
    ('labelled', 'labelled jobs (release)', 3430, null),
    ('completed', 'completed jobs', 309037, null),
    ('cancelled', 'cancelled jobs', 53980, null),
    ('failed', 'failed jobs', 21349, null),
    ('timeout', 'timed-out jobs', 7089, null),
    ('out_of_memory', 'out-of-memory jobs', 4414, null),
    ('node_failed', 'node-failure jobs', 44, null),
    ('VGG', 'VGG jobs', 560, 'The dataset README'),
    ('ResNet', 'ResNet jobs', 463, 'The dataset README'),
    ('Inception', 'Inception jobs', 484, 'The dataset README'),
    ('U-Net', 'U-Net jobs', 1431, 'The dataset README'),
    ('BERT', 'BERT jobs', 189, 'The dataset README'),
    ('DistilBERT', 'DistilBERT jobs', 172, 'The dataset README'),
    ('DimeNet', 'DimeNet jobs', 33, 'The dataset README'),
    ('SchNet', 'SchNet jobs', 39, 'The dataset README'),
    ('PNA', 'PNA jobs', 27, 'The dataset README'),
    ('NNConv', 'NNConv jobs', 32, 'The dataset README')
),

counted as (
    select
        unnest([
            'jobs', status, if(requested_gpus > 0, 'requesting', null), if(gpus > 0, 'allocated', null)
        ]) as measure
    from {{ ref('int_supercloud__log') }}
    union all
    select unnest(['labelled', model_family]) as measure
    from {{ ref('int_supercloud__labels') }}
)

select
    'supercloud' as source,
    stated.figure,
    stated.published,
    count(counted.measure) as ours,
    coalesce(stated.citation, 'Reported by readers of the full release') as citation
from stated
left join counted using (measure)
group by all
