readings:
  - {name: toy_percent, expect: column_values_to_be_between, column: util, max_value: 100}
