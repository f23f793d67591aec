pod_gpu_duty_cycle:
  - {expect: column_values_to_not_be_null, column: value}
  - {expect: column_values_to_be_between, column: value, min_value: 0, max_value: 100}
  - {expect: column_values_to_be_between, column: timestamp_anon, max_value: 1662940800}

pod_gpu_memory_used_bytes:
  # More than 48 GiB would mean that a pod has several GPUs, and one is assumed.
  - {expect: column_values_to_be_between, column: value, min_value: 0, max_value: 51539607552}
