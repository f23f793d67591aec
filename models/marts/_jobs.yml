models:
  - name: jobs
    description: One row for each job, including CPU-only jobs and those that never started. For Alibaba, a pod of the execution summary.
    data_tests:
      - unique_key:
          name: jobs_has_its_grain
          arguments: {columns: [job_key]}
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
      - name: user_id
        data_type: varchar
        description: The submitter, as the trace names them.
      - name: virtual_cluster
        data_type: varchar
        description: The virtual cluster or Slurm partition.
      - name: status
        data_type: varchar
        description: One of completed, cancelled, failed, timeout, node_failed, out_of_memory, preempted, unfinished and unknown.
      - name: source_status
        data_type: varchar
        description: The status in the trace's own words.
      - name: submitted_at
        data_type: timestamp
        description: When the job was submitted, in UTC (Helios as printed).
      - name: started_at
        data_type: timestamp
        description: The earliest recorded start, of a defective span too.
      - name: ended_at
        data_type: timestamp
        description: The end of the last span.
      - name: wait_s
        data_type: double
        description: Seconds from submission to `started_at`; for Alibaba, the first span's scheduling delay.
      - name: run_s
        data_type: double
        description: Seconds run, summed over usable spans. NULL without one.
      - name: gpu_seconds
        data_type: double
        description: GPU time held, summed over usable spans. NULL without one.
      - name: span_count
        data_type: integer
        description: Attempts, including defective ones.
      - name: gpus
        data_type: double
        description: GPUs allocated to the largest span. A fraction where GPUs are shared.
      - name: job_type
        data_type: varchar
        description: The kind of job, where the trace says.
      - name: model
        data_type: varchar
        description: The model or model type, where the trace says.
      - name: priority
        data_type: varchar
        description: The priority class, where the trace has classes.
      - name: gpu_model
        data_type: varchar
        description: The kind of GPU, where the trace says.
      - name: submit_offset_s
        data_type: double
        description: The submission, in seconds since the trace's zero, which is 1970 for a trace with dates.
      - name: start_offset_s
        data_type: double
        description: The earliest recorded start, on the same clock.
      - name: end_offset_s
        data_type: double
        description: The end of the last span, on the same clock.

  - name: job_spans
    description: One row for each attempt of a job.
    data_tests:
      - unique_key:
          name: job_spans_has_its_grain
          arguments: {columns: [job_key, span_number]}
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
      - name: is_last_span
        data_type: boolean
        description: Whether this is the usable span that ends latest. Of two that end together, the later in the log.
      - name: started_at
        data_type: timestamp
        description: When the attempt started, in UTC (Helios as printed).
      - name: ended_at
        data_type: timestamp
        description: When it ended.
      - name: run_s
        data_type: double
        description: Seconds run. NULL for a defective span.
      - name: gpus
        data_type: double
        description: GPUs allocated.
      - name: gpu_seconds
        data_type: double
        description: GPUs times seconds run. NULL for a defective span.
      - name: defect
        data_type: varchar
        description: Why the span is not usable (no_start, no_end or ends_before_start), else NULL.
      - name: nodes
        data_type: integer
        description: Machines allocated, where the log says.
      - name: cpu_cores
        data_type: integer
        description: CPU cores allocated, where the log says.
      - name: start_offset_s
        data_type: double
        description: The start, in seconds since the trace's zero, which is 1970 for a trace with dates.
      - name: end_offset_s
        data_type: double
        description: The end, on the same clock.
