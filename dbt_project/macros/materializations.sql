{#- gputrace passes `changes`: for each node, the slices to delete and to build. See warehouse/planner.py. -#}

{% macro change_of(node) %}
    {{ return(var('changes', {}).get(node.name, {'stale': [[none, 'all']], 'gone': [], 'recreate': true})) }}
{% endmacro %}

{% macro run_now(sql, name='step') %}
    {% call statement(name, auto_begin=false) %}{{ sql }}{% endcall %}
{% endmacro %}

{#- A view over the lake. dbt's own would not tell DuckDB where the home is. -#}
{% materialization lake_view, default %}
    {% do run_now(use_home() ~ 'create or replace view ' ~ this ~ ' as ' ~ sql, 'main') %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{#- An incremental table. dbt's own stages all new rows in a temporary table: twice the writing, in one piece. -#}
{% materialization sliced_table, default %}
    {% set change = change_of(model) %}
    {#- A slice that exists makes the numbered views open few files while the query is described. -#}
    {% do run_now(use_home() ~ use_slice(*(change.stale[:1] or [[]])[0]), 'main') %}
    {% if change.recreate %}
        {% if config.get('contract').enforced %}
            {% do enforce_contract(sql) %}
            {% set columns = [] %}
            {% for column in model.columns.values() %}
                {% do columns.append(adapter.quote(column.name) ~ ' ' ~ column.data_type) %}
            {% endfor %}
            {% do run_now('create or replace table ' ~ this ~ ' (' ~ columns | join(', ') ~ ')') %}
        {% else %}
            {% do run_now('create or replace table ' ~ this ~ ' as select * from (' ~ sql ~ '\n) limit 0') %}
        {% endif %}
    {% else %}
        {% for source, partition in change.gone %}
            {% do run_now("delete from " ~ this ~ " where source = '" ~ source ~ "'"
                ~ (" and source_partition = '" ~ partition ~ "'" if partition != 'all' else '')) %}
        {% endfor %}
    {% endif %}
    {% for source, partition in change.stale %}
        {% do log(model.name ~ ': ' ~ source ~ ' ' ~ partition, info=true) %}
        {% do run_now(use_slice(source, partition) ~ 'insert into ' ~ this ~ ' by name select * from (' ~ sql
            ~ '\n) where ' ~ is_current_source(), 'main') %}
    {% endfor %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% macro enforce_contract(sql) %}
    {% set found = {} %}
    {% for row in run_query('describe ' ~ sql) %}
        {% do found.update({row[0]: row[1] | lower}) %}
    {% endfor %}
    {% set breaches = [] %}
    {% for name in (model.columns.keys() | list + found.keys() | list) | unique %}
        {% set declared = model.columns[name].data_type if name in model.columns else 'absent' %}
        {% if found.get(name) != declared %}
            {% do breaches.append(name ~ ' is ' ~ found.get(name, 'missing') ~ ', not ' ~ declared) %}
        {% endif %}
    {% endfor %}
    {% if breaches %}
        {% do exceptions.raise_compiler_error(model.name ~ ' breaks its contract: ' ~ breaches | join('; ')) %}
    {% endif %}
{% endmacro %}

{#- A test runs on each changed slice by itself, so its time and memory do not grow with what is already loaded. -#}
{% materialization test, default %}
    {% for source, partition in change_of(model).stale %}
        {% set record %}
            {{ use_home() }} {{ use_slice(source, partition) }}
            insert into meta.test_runs
            select '{{ model.unique_id }}', '{{ source }}', '{{ partition }}', count(*), left(first(offender)::varchar, 300)
            from ({{ sql }}
            ) as offender
        {% endset %}
        {% do run_now(record) %}
    {% endfor %}
    {% call statement('main', fetch_result=true, auto_begin=false) %}
        select coalesce(sum(offenders), 0)::bigint as failures, failures > 0 as should_warn, failures > 0 as should_error
        from meta.test_runs where test_id = '{{ model.unique_id }}'
    {% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ 'main' if node.resource_type == 'test' else custom_schema_name or target.schema }}
{%- endmacro %}
