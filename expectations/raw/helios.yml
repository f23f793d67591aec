cluster_log:
  - {expect: column_values_to_be_between, column: gpu_num, min_value: 0, max_value: 4096}
  - {expect: column_values_to_not_be_null, column: submit_time}
  - expect: column_values_to_be_in_set
    column: state
    value_set: [COMPLETED, CANCELLED, FAILED, TIMEOUT, NODE_FAIL, SUSPENDED, RUNNING]
  # A spreadsheet that dropped the seconds from the times shows here.
  - name: duration_is_end_less_start
    problem: have a duration that is not their end less their start
    expect: column_values_to_be_between
    expression: duration - date_diff('second', start_time, end_time)
    min_value: 0
    max_value: 0
  - name: queue_is_start_less_submit
    problem: have a queue time that is not their start less their submission
    expect: column_values_to_be_between
    expression: queue - date_diff('second', submit_time, start_time)
    min_value: 0
    max_value: 0

cluster_gpu_number:
  - name: total_is_the_sum_of_the_virtual_clusters
    problem: have a total that is not the sum of the virtual clusters
    expect: column_values_to_be_between
    expression: (total - list_sum(vc_gpus))::bigint
    min_value: 0
    max_value: 0
