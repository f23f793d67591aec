{#- A slice is one source's rows in a table, or one part's, such as a day. gputrace tells dbt which slices of each model
    and test are out of date, in the var `changes`, and two DuckDB variables then narrow what the query reads.
    Plain dbt sets neither, so there every model reads everything and replaces all its rows. -#}

{#- The pre-hook of every shipped model. It deletes the rows that an incremental model is about to append again. -#}
{% macro start_slices() -%}
    {{ set_slice_variables() }}
    {%- set slice_by = config.get('meta', {}).get('slice_by') if execute else none -%}
    {%- if slice_by and is_incremental() and not added_parts() %}
        delete from {{ this }} where {{ is_in_slices(slice_by) }}
    {%- endif -%}
{%- endmacro %}

{#- For a model that `merges`: the new parts, where they are all that has changed. Its old rows then stay. -#}
{% macro added_parts() -%}
    {{ return(var('added', {}).get(model.name, [])) }}
{%- endmacro %}

{#- Tests have no hooks, so their variables are set in front of dbt's own query. -#}
{% macro duckdb__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
    {{ set_slice_variables() }}
    {{ dbt.default__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) }}
{%- endmacro %}

{% macro set_slice_variables() -%}
    {%- set change = var('changes', {}).get(model.name) -%}
    {%- if change -%}
        {#- With no slice at all the table is only created, so it must read no day or shard. -#}
        {%- set parts = change.stale | map('last') | reject('eq', 'all') | join(',') if change.stale else 'none' -%}
        set variable gputrace_source = '{{ change.stale | map('first') | unique | join(',') }}';
        {% if parts %}set variable gputrace_partition = '{{ parts }}';{% endif %}
    {%- endif -%}
{%- endmacro %}

{#- The variables fold to constants, so the rows of other slices are never read. -#}
{% macro is_current_source(source='source') -%}
    (getvariable('gputrace_source') is null
    or list_contains(string_split(getvariable('gputrace_source'), ','), {{ source }}))
{%- endmacro %}

{% macro is_in_slices(slice_by) -%}
    {{ is_current_source() }}
    {%- if slice_by != 'source' %} and (getvariable('gputrace_partition') is null
        or list_contains(string_split('all,' || getvariable('gputrace_partition'), ','), source_partition))
    {%- endif -%}
{%- endmacro %}

{#- ref(), narrowed to the slices that are being built. A model with a `slice_by` reads other such models with it. -#}
{% macro this_slice(name) -%}
    {{ slice_of(ref(name), name) }}
{%- endmacro %}

{% macro slice_of(relation, name) -%}
    {%- set node = graph.nodes.get('model.gputrace.' ~ name) if execute and graph.nodes else none -%}
    {%- if node and node.config.meta.get('slice_by') and node.schema != 'staging' -%}
        {#- A day's readings can belong to the jobs of any slice. -#}
        (select * from {{ relation }} where {{ is_in_slices(node.config.meta.slice_by) }}
        {%- if node.config.meta.slice_by == 'jobs' %} or ({{ is_current_source() }} and {{ current_day() }} is not null){% endif -%}
        )
    {%- else -%}
        {{ relation }}
    {%- endif -%}
{%- endmacro %}

{#- The first or last of the dates that are being built. NULL where the slices are no dates. -#}
{% macro current_day(last=false) -%}
    try_cast(regexp_extract(getvariable('gputrace_partition'), '{{ '.*' if last }}day-(\d{4}-\d\d-\d\d)', 1) as date)
{%- endmacro %}

{#- False for a span that no slice in hand has to do with, so that a day's cost does not grow with the history. -#}
{% macro meets_current_slices() -%}
    ({{ current_day() }} is null
    or (ended_at >= {{ current_day() }} - 1 and started_at < {{ current_day(last=true) }} + 2)
    or list_contains(string_split(getvariable('gputrace_partition'), ','), source_partition))
{%- endmacro %}
