select
    source,
    gpu_family,
    avg(hp_fraction) as hp_fraction,
    avg(hp_lp_fraction) as hp_lp_fraction
from {{ ref('int_alibaba__fig08_hours') }}
group by source, gpu_family
