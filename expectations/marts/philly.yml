philly_machines:
  - name: jobs_hold_only_gpus_that_the_telemetry_has
    problem: are of a machine on which jobs hold more GPUs than its readings have
    expect: column_values_to_be_between
    expression: gpus_seen_in_jobs - observed_gpus
    max_value: 0

philly_machine_hours:
  - {expect: column_values_to_be_between, column: cpu_minutes, max_value: 60, severity: fail}
