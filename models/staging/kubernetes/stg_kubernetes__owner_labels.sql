select
    cluster,
    account_label,
    user_label
from {{ source('kubernetes', 'owner_labels') }}
