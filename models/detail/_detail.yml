models:
  - name: gpu_minutes
    description: One row for each reading of a span. It is a view that reads the lake, so filter it by source.
    config: {meta: {same_sources_as: marts.gpu_util_histogram}}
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

  - name: span_hours
    config: {meta: {same_sources_as: marts.gpu_util_histogram}}
    description: For each span, machine and hour, one row for its own readings and one for its shared idle time. It is a view, and needs no lake.
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: job_key
        data_type: ubigint
        description: '{{ doc("job_key") }}'
      - name: span_number
        data_type: integer
        description: '{{ doc("span_number") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: gpu_util_pct
        data_type: double
        description: The mean of the readings, each weighted by its time.
      - name: source_partition
        data_type: varchar
        description: The day, shard or range of job ids that the readings were built from. NULL for shared idle time.
      - name: shared_idle_hours
        data_type: double
        description: The part of the hour in which the span shared GPUs with other jobs, and they all read 0.
      - name: shared_idle_minute_bits
        data_type: bigint
        description: Those minutes as bits. Minute 0 is worth 1, minute 1 is worth 2, and so on.
