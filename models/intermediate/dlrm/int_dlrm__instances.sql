select
    'dlrm' as source,
    'dlrm' as cluster,
    *,
    {{ job_key("'dlrm'", 'job_id', 'row_number() over (partition by job_id order by submit_offset_s, line)') }}
        as job_key,
    if(deleted_offset_s is null, 'unfinished', 'unknown') as status,
    'online_inference' as job_type,
    'LS' as priority
from {{ ref('stg_dlrm__disaggregated_dlrm_trace') }}
