select
    source,
    cluster,
    job_id,
    job_key,
    arg_max(status, span_number) as status,
    'online_inference' as job_type,
    'genai' as model
from {{ ref('int_genai__spans') }}
group by all
