job_table:
  - {expect: column_values_to_be_in_set, column: status, value_set: [Terminated, Failed, Running, Waiting]}

task_table:
  - {expect: column_values_to_be_between, column: plan_gpu, min_value: 0, max_value: 800}
  - {expect: column_values_to_be_between, column: inst_num, min_value: 0}

instance_table:
  - expect: column_values_to_be_in_set
    column: status
    value_set: [Terminated, Failed, Running, Waiting, Ready, Interrupted]

sensor_table:
  - {expect: column_values_to_be_between, column: gpu_wrk_util, min_value: 0, max_value: 800}

machine_spec:
  - {expect: column_values_to_be_between, column: cap_gpu, min_value: 0, max_value: 8}
