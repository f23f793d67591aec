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
      - name: workload_id
        data_type: varchar
        description: The same for jobs that the publisher says belong together, such as a service's instances.
      - name: censored
        data_type: varchar
        description: '{{ doc("censored") }}'
      - name: account
        data_type: varchar
        description: The account of its last attempt, where the log has accounts. job_spans has each attempt's.
      - name: qos
        data_type: varchar
        description: Slurm's quality of service.
      - name: time_limit_s
        data_type: double
        description: The longest that it was allowed to run. NULL where there is no limit, or the log does not say.
      - name: array_job_id
        data_type: varchar
        description: The id of the job array that it is a task of.
      - name: eligible_at
        data_type: timestamp
        description: When holds, dependencies and a chosen start time first allowed it to run.
      - name: eligible_wait_s
        data_type: double
        description: Seconds from then to `started_at`. This is the part of the wait that the cluster caused.
      - name: gpu_sharing
        data_type: varchar
        description: mig, time_slice, shard or mps if it held part of a GPU that way. The first two count as one GPU, and the others as none.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
      - name: requested_gpus
        data_type: double
        description: The GPUs that it asked for, where the log says. A job that never started has this and no `gpus`.
      - name: is_gpu_model_from_node
        data_type: boolean
        description: Whether `gpu_model` comes from the inventory or the exporter of a Slurm job's nodes, because its log names none.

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
        description: GPUs times seconds run; for PAI, summed over the instances. NULL for a defective span.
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
      - name: status
        data_type: varchar
        description: How this attempt ended. One of a job's statuses, or requeued or resized. It is unknown where the log does not say.
      - name: wait_s
        data_type: double
        description: Seconds that this attempt waited. A later attempt waits from its own submission, or else from the end of the one before it.
      - name: exit_code
        data_type: integer
        description: The exit status of the job's script, where the log says.
      - name: exit_signal
        data_type: integer
        description: The signal that ended the script, or 0 for none, where the log says.
      - name: censored
        data_type: varchar
        description: '{{ doc("censored") }}'
      - name: is_inferred
        data_type: boolean
        description: Whether the span is worked out from telemetry, because the trace has no job log.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
      - name: account
        data_type: varchar
        description: The account that this attempt is billed to, where the log has accounts.
      - name: virtual_cluster
        data_type: varchar
        description: The virtual cluster or Slurm partition that this attempt ran in.
      - name: qos
        data_type: varchar
        description: Slurm's quality of service for this attempt.
      - name: is_runaway
        data_type: boolean
        description: Whether Slurm still lists it as running far beyond its time limit. It then counts up to that limit.
