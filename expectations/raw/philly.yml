cluster_job_log:
  - {expect: column_values_to_be_in_set, column: status, value_set: [Pass, Killed, Failed]}
  - {expect: column_values_to_not_be_null, column: submitted_time}

cluster_gpu_util:
  - {expect: column_values_to_be_in_set, column: width, value_set: [2, 4, 8]}
  - name: utilisation_is_a_percentage
    problem: have a utilisation outside 0 to 100
    expect: column_values_to_be_between
    expression: if(list_min(gpu_util) < 0, -1, list_max(gpu_util))
    min_value: 0
    max_value: 100

cluster_cpu_util:
  - {expect: column_values_to_be_between, column: cpu_util, min_value: 0, max_value: 100}

cluster_mem_util:
  - name: free_memory_is_within_the_total
    problem: have less than no free memory, or more than the total
    expect: column_values_to_be_between
    expression: mem_free / nullif(mem_total, 0)
    min_value: 0
    max_value: 1

cluster_machine_list:
  - {expect: column_values_to_be_between, column: number_of_gpus, min_value: 1, max_value: 16}
