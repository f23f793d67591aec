# Each suite runs on one day of its table, or on the whole summary.
pod_hourly:
  - {expect: column_values_to_be_in_set, column: priority_class, value_set: &priorities [HP, LP, Other]}
  - expect: column_values_to_be_in_set
    column: state_public
    value_set: [Unknown, Standby, Running, Pending, Succeeded, Failed]
  - expect: column_values_to_be_in_set
    column: job_type_public
    value_set: &job_types [training, online_inference, offline_inference, dev, other, unknown]
  - expect: column_values_to_be_in_set
    column: model_type_public
    value_set: [genai, rec, cv, embedding, dev, unknown]
  - {expect: column_values_to_be_between, column: gpu_request, min_value: 0}
  - {expect: column_values_to_be_between, column: used_gpu_hours, min_value: 0}
  - {expect: column_values_to_not_be_null, column: used_gpu_hours}
  - {expect: column_values_to_not_be_null, column: server_id}

server_hourly:
  - expect: column_values_to_be_in_set
    column: gpu_spec_public
    value_set: [A10, A30, A100, A800, H20, H20-141GB, H800, L20, XPU-A, XPU-B, XPU-C, XPU-D, XPU-E]
  - {expect: column_values_to_be_between, column: gpu_count, min_value: 0, max_value: 16}

network_hourly:
  - name: traffic_is_not_negative
    problem: have negative traffic
    expect: column_values_to_be_between
    expression: least(rx_gibps_avg, tx_gibps_avg)
    min_value: 0

job_execution_summary:
  - {expect: column_values_to_be_in_set, column: priority_class, value_set: *priorities}
  - {expect: column_values_to_be_in_set, column: job_type_public, value_set: *job_types}
  - name: no_span_outlasts_the_trace
    problem: have a duration below 0 or longer than the trace
    expect: column_values_to_be_between
    column: duration_hours
    min_value: 0
    max_value: 4440
