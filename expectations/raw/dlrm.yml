disaggregated_dlrm_trace:
  - {expect: column_values_to_be_in_set, column: role, value_set: [HN, CN]}
  - {expect: column_values_to_be_between, column: gpu_request, min_value: 0, max_value: 1}
  - {expect: column_values_to_be_between, column: deletion_time, max_value: 2677541.5}
  - name: creation_and_scheduling_are_empty_together
    problem: have only one of creation_time and scheduled_time
    expect: column_values_to_be_between
    expression: ((creation_time is null) != (scheduled_time is null))::integer
    max_value: 0
