{#- A slice is one source's rows in a table, or those of one day, shard or group of job ids. gputrace deletes the slices
    that are out of date, and the model appends them again. The var `slices` holds, for each model and test, the values
    of four DuckDB variables that narrow what its query reads:

        gputrace_sources, gputrace_slices       lists of `source` and of `source_partition`
        gputrace_first_day, gputrace_last_day   the first and last date, where days are being built

    Plain dbt sets none of them, so there every model reads everything and fills its table from empty. -#}

{#- The pre-hook of every shipped model. -#}
{% macro start_slices() -%}
    {{ set_slice_variables() }}
    {%- if execute and var('slices', none) is none and config.get('meta', {}).get('slice_by') and is_incremental() %}
        truncate {{ this }}
    {%- endif -%}
{%- endmacro %}

{#- Tests have no hooks, so their variables are set in front of dbt's own query. -#}
{% macro duckdb__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
    {{ set_slice_variables() }}
    {{ dbt.default__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) }}
{%- endmacro %}

{% macro set_slice_variables() -%}
    {%- for name, value in var('slices', {}).get(model.name, {}).items() -%}
        set variable {{ name }} = {{ value }};
    {% endfor -%}
{%- endmacro %}

{#- For a model that `merges`: the names of the new days, if they are all that has changed. Its old rows then stay. -#}
{% macro added_parts() -%}
    {{ return(var('added', {}).get(model.name, [])) }}
{%- endmacro %}

{#- DuckDB takes the variables for constants, so the rows of other sources are never read. -#}
{% macro is_current_source(source='source') -%}
    (getvariable('gputrace_sources') is null or list_contains(getvariable('gputrace_sources'), {{ source }}))
{%- endmacro %}

{#- True for a row of a slice that is being built, and for one that belongs to its whole source. -#}
{% macro is_in_slices() -%}
    (getvariable('gputrace_slices') is null
    or list_contains(list_append(getvariable('gputrace_slices')::varchar[], 'all'), source_partition))
{%- endmacro %}

{#- ref(), narrowed to the slices that are being built. A model with a `slice_by` reads other such models with it. -#}
{% macro this_slice(name) -%}
    {{ slice_of(ref(name), name) }}
{%- endmacro %}

{% macro slice_of(relation, name) -%}
    {%- set node = graph.nodes.get('model.gputrace.' ~ name) if execute and graph.nodes else none -%}
    {%- set slice_by = node.config.meta.get('slice_by') if node and node.schema != 'staging' else none -%}
    {%- if not slice_by -%}
        {{ relation }}
    {%- elif slice_by == 'source' -%}
        (select * from {{ relation }} where {{ is_current_source() }})
    {%- elif slice_by == 'job_group' -%}
        {#- A day's readings can belong to the jobs of any group. -#}
        (select * from {{ relation }} where {{ is_current_source() }} and ({{ is_in_slices() }} or {{ first_day() }} is not null))
    {%- else -%}
        (select * from {{ relation }} where {{ is_current_source() }} and {{ is_in_slices() }})
    {%- endif -%}
{%- endmacro %}

{% macro first_day() -%}
    getvariable('gputrace_first_day')::date
{%- endmacro %}

{#- True if the span overlaps the days being built, or is in a job group being built.
    It keeps a day's cost from growing with the history. -#}
{% macro meets_current_slices() -%}
    ({{ first_day() }} is null
    or (ended_at >= {{ first_day() }} - 1 and started_at < getvariable('gputrace_last_day')::date + 2)
    or list_contains(getvariable('gputrace_slices'), source_partition))
{%- endmacro %}
