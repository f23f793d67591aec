{#- The model's grain: no two rows share `columns`, and none lacks one, except those in `may_be_null`. -#}
{% test unique_key(model, columns, may_be_null=[]) %}
{{ config(meta={'expects': 'one row for each ' ~ columns | join(', ')}) }}
select {{ columns | join(', ') }}, count(*) as copies
from {{ slice_of(model, model.identifier) }}
group by all
having count(*) > 1
{%- for column in columns if column not in may_be_null %} or {{ column }} is null{% endfor %}
{% endtest %}
