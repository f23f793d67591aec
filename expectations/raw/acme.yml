job_trace:
  - {expect: column_values_to_be_between, column: gpu_num, min_value: 0, max_value: 2416}
  - expect: column_values_to_be_in_set
    column: state
    value_set: [COMPLETED, FAILED, CANCELLED, PREEMPTED, NODE_FAIL, TIMEOUT, RUNNING]
  - {expect: column_values_to_be_in_set, column: type, value_set: [CPU, Eval, SFT, Pretrain, Debug, MLLM, Other]}
  # A spreadsheet that dropped the seconds from the times shows here.
  - name: duration_fits_the_times
    problem: have a duration that is not their end less their start (in Kalos, less their submission)
    expect: column_values_to_be_between
    expression: duration - date_diff('second', if(cluster = 'Kalos', submit_time, start_time), end_time)
    min_value: 0
    max_value: 0
