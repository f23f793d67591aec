{{ config(materialized='incremental', meta={'slice_by': 'day'}) }}

select
    source,
    source_partition,
    cluster,
    day,
    machine_id,
    count(distinct gpu_index) as devices,
    count(distinct {{ card_of() }}) as cards,
    bool_or({{ is_mig_slice() }}) as has_mig,
    bool_and({{ is_mig_slice() }}) as is_all_mig,
    {{ only_value('card_share') }} as gpu_card_share,
    string_agg(distinct gpu_model, '+' order by gpu_model) as gpu_model
from {{ this_slice('int_kubernetes__devices') }}
where machine_id is not null
group by source, source_partition, cluster, day, machine_id
