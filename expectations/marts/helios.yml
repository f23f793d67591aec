helios_vc_daily:
  - {expect: column_values_to_be_between, column: capacity_gpus, min_value: 0}
