{%- set fractions %}[{% for percentile in range(101) %}{{ percentile / 100 }}, {% endfor %}]{% endset %}
with mixes as (
    select
        source,
        job_types,
        count(*) as server_hours,
        quantile_cont(received_gibps, {{ fractions }}) filter (received_gibps > 0.001) as received,
        quantile_cont(sent_gibps, {{ fractions }}) filter (sent_gibps > 0.001) as sent
    from {{ ref('int_alibaba__fig11_samples') }}
    group by source, job_types
)

select
    source,
    job_types,
    percentiles.range::integer as percentile,
    received[percentiles.range + 1] as received_gibps,
    sent[percentiles.range + 1] as sent_gibps,
    server_hours
from mixes
cross join range(101) as percentiles
