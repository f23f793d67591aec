{#- A model is compiled once and run for each out-of-date slice: one source, or one of its days or shards.
    DuckDB variables say which. They fold to constants, so other slices' rows are never read. -#}

{% macro use_slice(source=none, partition='all') -%}
    set variable gputrace_source = {{ "'" ~ source ~ "'" if source else 'null::varchar' }};
    set variable gputrace_partition = {{ "'" ~ partition ~ "'" if partition != 'all' else 'null::varchar' }};
{%- endmacro %}

{% macro use_home() -%}
    set enable_progress_bar = false;
    set variable gputrace_home = decode(unhex('{{ var("home", "2e") }}'));
{%- endmacro %}

{#- The value of the `source_partition` column, which every table with a `slice_by` has. -#}
{% macro current_partition() -%}
    coalesce(getvariable('gputrace_partition')::varchar, 'all')
{%- endmacro %}

{% macro is_current_source(source='source') -%}
    (getvariable('gputrace_source') is null or {{ source }} = getvariable('gputrace_source'))
{%- endmacro %}

{#- A table's rows for the slice being built. Use it in place of ref() for every table. -#}
{% macro this_slice(name) -%}
    {{ slice_of(ref(name), name) }}
{%- endmacro %}

{% macro slice_of(relation, name) -%}
    {%- set node = graph.nodes.get('model.gputrace.' ~ name) if execute and graph.nodes else none -%}
    {%- if node and node.config.materialized != 'sliced_table' -%}
        {{ relation }}
    {%- else -%}
        (select * from {{ relation }} where {{ is_current_source() }}
        {%- if node and node.config.meta.get('slice_by') %} and (getvariable('gputrace_partition') is null
            or source_partition in ('all', getvariable('gputrace_partition')))
        {%- endif %})
    {%- endif -%}
{%- endmacro %}

{#- Appends each source's model of an entity to the typed empty row above it. An omitted column becomes NULL. -#}
{% macro union_sources(entity) -%}
    {%- for source, entities in var('entities').items() if entity in entities -%}
        {%- set name = 'int_' ~ source ~ '__' ~ entity -%}
        {%- set relation = this_slice(name) -%}
        {%- if source in var('sources', [source]) %}
            union all by name
            select * from {{ relation }} where {{ is_current_source("'" ~ source ~ "'") }}
        {%- endif -%}
    {%- endfor -%}
{%- endmacro %}
