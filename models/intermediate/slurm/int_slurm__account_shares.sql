select
    'slurm' as source,
    * exclude (revision, line)
from {{ newest_revision(ref('stg_slurm__shares')) }}
