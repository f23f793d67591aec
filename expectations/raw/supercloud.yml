slurm_log:
  - name: state_is_known
    problem: have a state that Slurm does not define
    expect: column_values_to_be_between
    expression: state & 255
    max_value: 11
  - {expect: column_values_to_be_between, column: time_submit, min_value: 631152000, max_value: 4102444800}
  - expect: column_values_to_be_in_set
    column: job_type
    value_set: [OTHER, "LLSUB:BATCH", "LLSUB:INTERACTIVE", "LLMAPREDUCE:MAP"]
  - name: resources_are_pairs_of_id_and_amount
    problem: have a tres_alloc that is not a list of ids and amounts
    expect: column_values_to_be_in_set
    expression: regexp_full_match(tres_alloc, '\d+=\d+(,\s*\d+=\d+)*')
    value_set: [true]

labelled_jobids:
  - {expect: column_values_to_not_be_null, column: model}

node_data:
  - {expect: column_values_to_be_between, column: time, min_value: 631152000, max_value: 4102444800}
  - {expect: column_values_to_be_between, column: load_avg, min_value: 0}

gpu_minutes:
  - {expect: column_values_to_be_between, column: utilization_gpu_pct_mean, min_value: 0, max_value: 100}
  - {expect: column_values_to_be_between, column: utilization_gpu_pct_peak, min_value: 0, max_value: 100}
  - {expect: column_values_to_be_between, column: power_draw_w_mean, min_value: 0, max_value: 500}
  - {expect: column_values_to_not_be_null, column: power_draw_w_mean}

cpu_minutes:
  - {expect: column_values_to_be_between, column: cpu_utilization_mean, min_value: 0}
