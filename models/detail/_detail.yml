models:
  - name: gpu_minutes
    description: One row for each reading of a span. It is a view that reads the lake, so filter it by source.
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: job_id
        data_type: varchar
        description: '{{ doc("job_id") }}'
      - name: job_key
        data_type: ubigint
        description: '{{ doc("job_key") }}'
      - name: span_number
        data_type: integer
        description: '{{ doc("span_number") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: gpu_index
        data_type: integer
        description: The GPU's number on its machine, as published.
      - name: trace_minute
        data_type: bigint
        description: Minutes since the trace's zero, which is 1970 for a trace with dates.
      - name: minute_start
        data_type: timestamp
        description: When the minute begins, in UTC. NULL for a trace with a relative clock.
      - name: gpu_util_pct
        data_type: double
        description: The GPU's mean utilisation in the minute.
      - name: gpu_memory_gib
        data_type: double
        description: Its mean memory in use, where that is known.
      - name: power_w
        data_type: double
        description: Its mean power in watts, where that is known.
