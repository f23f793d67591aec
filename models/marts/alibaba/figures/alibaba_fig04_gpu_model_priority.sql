with sums as (
    select
        source,
        {{ alibaba_gpu_family() }} as gpu_family,
        priority,
        sum(pod_rows) as pod_rows
    from {{ ref('int_alibaba__fig_pod_sums') }}
    where {{ alibaba_in_week() }} and requests_gpus
    group by all
),

families as (
    select unnest({{ alibaba_gpu_families() }}) as gpu_family
)

select
    sums.source,
    families.gpu_family,
    sum(if(sums.gpu_family = families.gpu_family and priority = 'HP', pod_rows, 0))::bigint as hp_pod_rows,
    sum(if(sums.gpu_family = families.gpu_family and priority = 'LP', pod_rows, 0))::bigint as lp_pod_rows,
    {{ alibaba_share_pct('hp_pod_rows', 'hp_pod_rows + lp_pod_rows') }} as hp_pct,
    {{ alibaba_share_pct('lp_pod_rows', 'hp_pod_rows + lp_pod_rows') }} as lp_pct
from families
cross join sums
group by sums.source, families.gpu_family
