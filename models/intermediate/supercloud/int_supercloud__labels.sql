select
    job_id,
    model,
    model_family
from {{ ref('stg_supercloud__labelled_jobids') }}
where model is not null
qualify row_number() over (partition by job_id order by line) = 1
