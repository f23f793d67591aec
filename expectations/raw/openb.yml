pod_list:
  - {expect: column_values_to_be_between, column: num_gpu, min_value: 0, max_value: 8}
  - {expect: column_values_to_be_between, column: gpu_milli, min_value: 0, max_value: 1000}
  - {expect: column_values_to_be_between, column: deletion_time, max_value: 12902960}
  - {expect: column_values_to_be_in_set, column: pod_phase, value_set: [Running, Pending, Succeeded, Failed]}
  - {expect: column_values_to_be_in_set, column: qos, value_set: [LS, BE, Burstable, Guaranteed]}

node_list:
  - {expect: column_values_to_be_between, column: gpu, min_value: 0, max_value: 8}
