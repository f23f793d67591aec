models:
  - name: int_telemetry_hours
    description: One row for each clock, span, machine and hour with a reading, with its observed and idle minutes as bits.
    data_tests:
      - unique_key:
          name: int_telemetry_hours_has_its_grain
          arguments: {columns: [clock, job_key, span_number, machine_id, trace_hour]}
