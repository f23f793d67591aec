select
    line,
    inst_id as tag_id,
    "group" as workload_id,
    workload as model
from {{ source('pai', 'group_tag_table') }}
