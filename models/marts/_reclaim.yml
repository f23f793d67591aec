models:
  - name: idle_limits
    description: One row for each source with minute telemetry and each idle limit. A limit takes back a span's GPUs on one machine for the part of an idle run that is longer than the limit.
    data_tests:
      - unique_key:
          name: idle_limits_has_its_grain
          arguments: {columns: [source, limit_minutes]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: limit_minutes
        data_type: integer
        description: Idle minutes in a row that are allowed.
      - name: observed_jobs
        data_type: bigint
        description: The source's jobs with an observed minute.
      - name: observed_gpu_hours
        data_type: double
        description: The source's observed GPU time.
      - name: jobs_hit
        data_type: bigint
        description: Jobs with an idle run longer than the limit.
      - name: resumed_jobs_hit
        data_type: bigint
        description: The jobs that the limit would hit and that later did more work on the same machine.
      - name: reclaimed_gpu_hours
        data_type: double
        description: GPU time in idle runs past the limit, in whole minutes. Nothing is charged for restarts or lost work.
      - name: reclaimed_tail_gpu_hours
        data_type: double
        description: The part of it in runs that no work followed.

  - name: multi_gpu_spans
    description: One row for each span that held two or more GPUs and has an observed minute.
    data_tests:
      - unique_key:
          name: multi_gpu_spans_has_its_grain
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
        description: Whether this is the job's last span. Filter on it to count jobs.
      - name: gpus
        data_type: double
        description: GPUs allocated.
      - name: measured_gpus
        data_type: integer
        description: GPUs on the machines where every held GPU is known to have a reading.
      - name: active_gpus
        data_type: integer
        description: GPUs with at least one reading above 0.
      - name: uses_one_gpu
        data_type: boolean
        description: Whether exactly one GPU was ever active. NULL where GPUs without a reading leave it open.
      - name: gpu_hours
        data_type: double
        description: GPU time held.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'

  - name: idle_by_workload
    description: One row for each source, user, virtual cluster, job type and model with observed or shared idle GPU time.
    data_tests:
      - unique_key:
          name: idle_by_workload_has_its_grain
          arguments: {columns: [source, user_id, virtual_cluster, job_type, model], may_be_null: [user_id, virtual_cluster, job_type, model]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: user_id
        data_type: varchar
        description: The submitter, where the trace says.
      - name: virtual_cluster
        data_type: varchar
        description: The virtual cluster or Slurm partition, where the trace says.
      - name: job_type
        data_type: varchar
        description: The kind of job, where the trace says.
      - name: model
        data_type: varchar
        description: The model or model type, where the trace says.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: sample_period_s
        data_type: integer
        description: Seconds that one reading covers. An idle hour is a stricter test than an idle minute.
      - name: shared_idle_gpu_hours
        data_type: double
        description: '{{ doc("shared_idle_gpu_hours") }}'
      - name: pod_gpu_hours
        data_type: double
        description: All the GPU time held, with or without a reading, in a trace that is published by the hour. NULL for the others.

  - name: idle_by_user
    description: One row for each source and user with observed or shared idle GPU time.
    data_tests:
      - unique_key:
          name: idle_by_user_has_its_grain
          arguments: {columns: [source, user_id], may_be_null: [user_id]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: user_id
        data_type: varchar
        description: The submitter. NULL gathers the jobs that name none.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: source_idle_fraction
        data_type: double
        description: The user's share of the source's idle GPU-hours, the shared ones included.
      - name: shared_idle_gpu_hours
        data_type: double
        description: '{{ doc("shared_idle_gpu_hours") }}'
      - name: coverage_fraction
        data_type: double
        description: The share of the user's held GPU time that has a reading of its own, from 0 to 1.
