select
    line,
    id_job as job_id,
    model,
    case
        when model ilike 'vgg%' then 'VGG'
        when model ilike 'resnet%' then 'ResNet'
        when model ilike 'inception%' then 'Inception'
        when regexp_matches(model, '^(u\d+-\d+|u-?net)', 'i') then 'U-Net'
        when model ilike 'bert%' then 'BERT'
        when model ilike 'distil%bert%' then 'DistilBERT'
        when model ilike 'dimenet%' then 'DimeNet'
        when model ilike 'schnet%' then 'SchNet'
        when model ilike 'pna%' then 'PNA'
        when lower(model) in ('conv', 'nnconv') then 'NNConv'
        when model is not null then 'Other'
    end as model_family
from {{ source('supercloud', 'labelled_jobids') }}
