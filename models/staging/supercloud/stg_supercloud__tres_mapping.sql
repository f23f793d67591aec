select
    tres_id as resource_id,
    lower(resource_type) as resource
from {{ source('supercloud', 'tres_mapping') }}
