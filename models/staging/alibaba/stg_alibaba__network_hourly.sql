{{ config(meta={'slice_by': 'day'}) }}

select
    24::bigint * day + hour as trace_hour,
    server_id as machine_id,
    rx_gibps_avg as received_gibps,
    tx_gibps_avg as sent_gibps
from {{ source('alibaba', 'network_hourly') }}
