job_requests:
  - {expect: column_values_to_be_between, column: cpu_cores, min_value: 0}
  - {expect: column_values_to_be_between, column: memory_gib, min_value: 0}
  - {expect: column_values_to_be_between, column: card_fraction, min_value: 0}
  - name: any_model_names_none
    problem: accept any GPU model and yet name some
    expect: column_values_to_be_null
    expression: if(accepts_any_gpu_model, gpu_models[1], null)
    severity: fail
