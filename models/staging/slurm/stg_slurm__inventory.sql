select
    cluster,
    revision,
    taken_on,
    line,
    node as machine_id,
    -- Brackets hold a resource's sockets, which may have commas of their own, or stand for no value.
    string_split(regexp_replace(lower(gres), '\([^)]*\)', '', 'g'), ',') as gres,
    cpus::double as cpu_cores,
    real_memory / 1024 as memory_gib,
    nullif(nullif(partitions, '(null)'), '') as partitions
from {{ source('slurm', 'inventory') }}
