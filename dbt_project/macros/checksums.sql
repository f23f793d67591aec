{#- Sums that both sides of a reconciliation use. They know nothing of any source. -#}

{#- The job columns of the entity `raw_job_totals`, from one row for each job. `others` names its further columns. -#}
{% macro sum_jobs(others=[]) -%}
    count(*) as jobs,
    count(*) filter (status = 'completed') as completed_jobs,
    min(submit_s) as first_submit_s,
    favg(submit_s) as mean_submit_s,
    min(start_s) as first_start_s,
    {{ checksums(['status', 'submit_s', 'start_s', 'wait_s', 'run_s', 'gpus', 'gpu_seconds'] + others) }}
        as job_checksums
{%- endmacro %}

{#- The same for its span columns, from one row for each span. -#}
{% macro sum_spans(others=[]) -%}
    count(*) as spans,
    fsum(gpu_seconds) as gpu_seconds,
    favg(start_s) as mean_start_s,
    max(end_s) as last_end_s,
    {{ checksums(['status', 'start_s', 'end_s', 'wait_s', 'gpus', 'gpu_seconds'] + others) }} as span_checksums
{%- endmacro %}

{#- For each field, a sum that changes when any job's value does. It needs no order, and the sums of slices add up.
    A keyword names a field whose column is called something else. -#}
{% macro checksums(fields) -%}
    map {
        {%- for field in fields + kwargs.keys() | list %}
            '{{ field }}': {{ checksum(field, kwargs.get(field, field)) }},
        {%- endfor %}
    }
{%- endmacro %}

{#- Each value is tied to `job_id`, and a NULL adds nothing. An amount is weighed, not hashed, because two right ways
    to work it out can differ in the last bit. A hash is cut to 24 bits, so that its sum is exact in a double. -#}
{% macro checksum(field, column) -%}
    {%- if field in ('gpus', 'gpu_seconds', 'run_s', 'wait_s', 'eligible_wait_s') -%}
        fsum({{ weight_of('job_id') }} * {{ column }})
    {%- else -%}
        {%- set value = 'round(' ~ column ~ '::double * 1e6)' if field.endswith('_s') else column ~ '::varchar' -%}
        sum(if({{ column }} is null, null, (hash(hash(job_id), {{ value }}) >> 40)::integer))::double
    {%- endif -%}
{%- endmacro %}

{#- A number from 1 to 2 that depends on the key alone, so time that moves between keys changes a sum weighed with it.
    Another version of DuckDB may give another number. -#}
{% macro weight_of(key) -%}
    (1 + (hash({{ key }}) >> 40)::integer / 16777216)
{%- endmacro %}
