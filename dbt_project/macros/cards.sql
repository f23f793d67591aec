{#- Parts of a card. See docs/definitions.md. -#}

{#- Finds a MIG profile such as 3g.40gb in a name, and captures its two numbers. -#}
{% macro mig_pattern() -%}
    '(?:^|\D)([1-7])g[._](\d+)gb'
{%- endmacro %}

{#- The share of a card that a MIG slice is, or NULL if the name has no profile. An A30 has four parts of 6 GB each,
    and the other cards have seven parts. -#}
{% macro mig_share(name) -%}
    {%- set parts = 'try_cast(regexp_extract(' ~ name ~ ', ' ~ mig_pattern() ~ ', 1) as double)' -%}
    {%- set memory_gb = 'try_cast(regexp_extract(' ~ name ~ ', ' ~ mig_pattern() ~ ', 2) as double)' -%}
    ({{ parts }} / if(contains(lower({{ name }}), 'a30') or {{ memory_gb }} = 6 * {{ parts }}, 4, 7))
{%- endmacro %}

{#- A sum that is NULL if any of its terms is. -#}
{% macro sum_if_all_known(amount) -%}
    if(count({{ amount }}) = count(*), sum({{ amount }}), null)
{%- endmacro %}

{#- The value that all rows have, or NULL if they differ or one lacks it. -#}
{% macro only_value(value) -%}
    if(count({{ value }}) = count(*) and min({{ value }}) = max({{ value }}), min({{ value }}), null)
{%- endmacro %}
