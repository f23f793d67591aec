{#- A 64-bit key from the values that identify a job. MD5, because DuckDB's own hash changes between versions.
    The mask is for older clients that read a view, in which the MD5 has a sign. -#}
{% macro job_key() -%}
    ((md5_number(concat_ws('/', {{ varargs | join(', ') }})) >> 64) & 18446744073709551615::ubigint)::ubigint
{%- endmacro %}

{% macro trace_hour(timestamp) -%}
    (epoch_us({{ timestamp }}) // 3600000000)
{%- endmacro %}

{% macro trace_minute(timestamp) -%}
    (epoch_us({{ timestamp }}) // 60000000)
{%- endmacro %}

{% macro hour_start(trace_hour) -%}
    make_timestamp(({{ trace_hour }}) * 3600000000)
{%- endmacro %}

{% macro seconds_between(start, end) -%}
    ((epoch_us({{ end }}) - epoch_us({{ start }})) / 1e6)
{%- endmacro %}

{#- Seconds since the trace's zero, which is 1970 for a trace with dates. -#}
{% macro offset_s(timestamp, stated_offset_s) -%}
    coalesce(epoch_us({{ timestamp }}) / 1e6, {{ stated_offset_s }})
{%- endmacro %}

{#- A time to calculate with. A relative clock is counted as if it began in 1970, and no mart shows such a date. -#}
{% macro clock_time(timestamp, offset_s) -%}
    coalesce({{ timestamp }}, make_timestamp(({{ offset_s }} * 1e6)::bigint))
{%- endmacro %}

{#- One row for each hour that [start, end) touches. -#}
{% macro each_hour(start, end) -%}
    unnest(range({{ trace_hour(start) }}, (epoch_us({{ end }}) - 1) // 3600000000 + 1))
{%- endmacro %}

{#- The share of `trace_hour` that lies in [start, end). -#}
{% macro hours_within(start, end, trace_hour='trace_hour') -%}
    ((least(epoch_us({{ end }}), ({{ trace_hour }} + 1) * 3600000000)
        - greatest(epoch_us({{ start }}), {{ trace_hour }} * 3600000000)) / 3.6e9)
{%- endmacro %}

{% macro duration_bucket(seconds) -%}
    case
        when {{ seconds }} < 60 then '<1 min'
        when {{ seconds }} < 600 then '1-10 min'
        when {{ seconds }} < 3600 then '10-60 min'
        when {{ seconds }} < 21600 then '1-6 h'
        when {{ seconds }} < 86400 then '6-24 h'
        when {{ seconds }} >= 86400 then '>24 h'
    end
{%- endmacro %}

{#- Slurm's state names, which Helios prints too, as a shared status. -#}
{% macro slurm_status(state) -%}
    case upper({{ state }})
        when 'COMPLETED' then 'completed'
        when 'CANCELLED' then 'cancelled'
        when 'FAILED' then 'failed'
        when 'TIMEOUT' then 'timeout'
        when 'DEADLINE' then 'timeout'
        when 'NODE_FAIL' then 'node_failed'
        when 'BOOT_FAIL' then 'node_failed'
        when 'OUT_OF_MEMORY' then 'out_of_memory'
        when 'PREEMPTED' then 'preempted'
        when 'PENDING' then 'unfinished'
        when 'RUNNING' then 'unfinished'
        when 'SUSPENDED' then 'unfinished'
        when 'REQUEUED' then 'unfinished'
        when 'RESIZING' then 'unfinished'
        else 'unknown'
    end
{%- endmacro %}

{#- True where two totals differ by more than floating point and the margin explain. NULL counts as nothing. -#}
{% macro totals_differ(left, right, margin=0) -%}
    (abs(coalesce({{ left }}, 0) - coalesce({{ right }}, 0)) > {{ margin }} + 1e-6 + 1e-9 * abs(coalesce({{ left }}, 0)))
{%- endmacro %}

{#- The minutes of `trace_hour` that begin before a time, as bits. -#}
{% macro minutes_before(timestamp) -%}
    ((1::bigint << least(greatest((epoch_us({{ timestamp }}) + 59999999) // 60000000 - trace_hour * 60, 0), 60)) - 1)
{%- endmacro %}

{#- The value of `censored`, from whether the trace's edge cuts the start and the end. -#}
{% macro censoring(at_start, at_end) -%}
    case
        when {{ at_start }} and {{ at_end }} then 'both'
        when {{ at_start }} then 'start'
        when {{ at_end }} then 'end'
    end
{%- endmacro %}
