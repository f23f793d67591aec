node_demand:
  - {expect: column_values_to_be_between, column: peak_gpus, min_value: 0, severity: fail}

daily_quotas:
  - {expect: column_values_to_be_between, column: gpus, min_value: 0}

job_predictions:
  - {expect: column_values_to_not_be_null, column: predicted_run_s, severity: fail}
  - {expect: column_values_to_be_between, column: predicted_run_s, min_value: 0, severity: fail}

prediction_scores:
  - {expect: column_values_to_be_between, column: within_2x_fraction, min_value: 0, max_value: 1, severity: fail}

replay_summary:
  - {expect: column_values_to_be_between, column: mean_wait_s, min_value: 0, severity: fail}
  - name: most_jobs_are_replayed
    problem: leave out more jobs than they replay
    expect: column_values_to_be_between
    expression: left_out - jobs
    max_value: 0

node_forecasts:
  - name: busy_nodes_are_awake
    problem: have a busy node asleep
    expect: column_values_to_be_between
    expression: awake_nodes - least(busy_nodes, total_nodes)
    min_value: 0
    severity: fail

sleep_summary:
  - {expect: column_values_to_be_between, column: mean_asleep_nodes, min_value: 0, severity: fail}
