{#- Appends each source's model of an entity to the typed empty row above it. An omitted column becomes NULL, and
    the others are cast to the types of that row.
    A source lists its entities in a macro called <source>__entities. The var `sources` leaves out absent ones. -#}
{% macro union_sources(entity) -%}
    {%- set declared = modules.re.findall('null::(.+?) as (\\w+)', model.raw_code) if execute else [] -%}
    {%- for macro_name in context | sort if macro_name.endswith('__entities') -%}
        {%- set source_name = macro_name[:-10] -%}
        {%- if entity in context[macro_name]() and source_name in var('sources', [source_name]) %}
            union all by name
            select {% for type, name in declared %}{{ name }}::{{ type }} as {{ name }}, {% endfor %}
            from (
                select {% for type, name in declared %}null as {{ name }}, {% endfor %} where false
                union all by name
                select * from {{ this_slice('int_' ~ source_name ~ '__' ~ entity) }}
            )
            where {{ is_current_source("'" ~ source_name ~ "'") }}
        {%- endif -%}
    {%- endfor -%}
{%- endmacro %}

{#- True for a source whose spans carry their job's account, virtual_cluster and qos themselves.
    Such a source has a macro called <source>__spans_name_owners that returns true. -#}
{% macro names_owners_in_spans() -%}
    (false
    {%- for macro_name in context | sort if macro_name.endswith('__spans_name_owners') -%}
        {%- if context[macro_name]() %} or source = '{{ macro_name[:-19] }}'{% endif -%}
    {%- endfor -%})
{%- endmacro %}

{#- Plain dbt builds the models of every source. A source that the warehouse lacks gets empty tables to build from. -#}
{% macro create_missing_sources() -%}
    {%- if execute and var('sources', none) is none -%}
        {%- for table in graph.sources.values() if table.package_name == 'gputrace' %}
            create schema if not exists {{ table.schema }};
            create table if not exists {{ table.schema }}.{{ table.identifier }} (
                {%- for column in table.columns.values() %}"{{ column.name }}" {{ column.data_type }}, {% endfor %}
                {%- if table.config.meta.get('in_parts') or table.config.meta.get('sliced_by_row') -%}
                    source_partition varchar
                {%- endif -%}
            );
        {%- endfor -%}
    {%- endif -%}
{%- endmacro %}

{#- A schema is named as it is configured, without dbt's usual prefix. -#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
