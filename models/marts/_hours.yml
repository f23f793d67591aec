models:
  - name: hourly_pod_usage
    description: One row for each job, machine and hour in which GPUs were held.
    data_tests:
      - unique_key:
          name: hourly_pod_usage_has_its_grain
          arguments: {columns: [job_key, machine_id, trace_hour], may_be_null: [machine_id]}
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
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: hour_start
        data_type: timestamp
        description: '{{ doc("hour_start") }}'
      - name: gpu_hours
        data_type: double
        description: GPU time held in this hour. Never capped at capacity.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: gpu_util_pct
        data_type: double
        description: Mean utilisation of one GPU over the observed time.
      - name: gpu_model
        data_type: varchar
        description: The kind of GPU, where the trace says.
      - name: priority
        data_type: varchar
        description: The priority class, where the trace has classes.
      - name: job_type
        data_type: varchar
        description: The kind of job, where the trace says.
      - name: cpu_cores
        data_type: double
        description: CPU cores allocated or requested on this machine.
      - name: memory_gib
        data_type: double
        description: Host memory allocated on this machine.
      - name: cpu_util_pct
        data_type: double
        description: CPU use as a share of the request, where the trace publishes it by the hour.
      - name: memory_util_pct
        data_type: double
        description: Host memory use, where the trace publishes it by the hour.
      - name: gpu_memory_gib
        data_type: double
        description: GPU memory in use, for Alibaba and genai. Other sources have it in `detail.gpu_minutes`.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
      - name: card_hours
        data_type: double
        description: '{{ doc("card_hours") }}'
      - name: shared_idle_gpu_hours
        data_type: double
        description: '{{ doc("shared_idle_gpu_hours") }}'

  - name: hourly_cluster_usage
    description: One row for each source, cluster and hour with capacity or activity, and for each quiet hour that a log covers.
    data_tests:
      - unique_key:
          name: hourly_cluster_usage_has_its_grain
          arguments: {columns: [source, cluster, trace_hour], may_be_null: [cluster]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: hour_start
        data_type: timestamp
        description: '{{ doc("hour_start") }}'
      - name: capacity_gpu_hours
        data_type: double
        description: GPUs in the cluster in this hour. NULL where the trace does not say.
      - name: held_gpu_hours
        data_type: double
        description: GPU time held by recorded jobs. In an hour that no log covers it may be too low, and is NULL if no job reaches that hour.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: queued_gpu_hours
        data_type: double
        description: The GPU time that waiting jobs were asking for in this hour. Only jobs that later started count.
      - name: jobs_submitted
        data_type: bigint
        description: Jobs submitted in this hour, with or without GPUs. NULL where the trace has no arrival times.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
      - name: queued_job_hours
        data_type: double
        description: The mean number of jobs waiting in this hour, with or without GPUs. Jobs that never started are left out.
      - name: is_covered
        data_type: boolean
        description: Whether a loaded log covers this hour. If not, the row counts only the jobs that reach into it from a covered one.
      - name: card_hours
        data_type: double
        description: '{{ doc("card_hours") }}'
      - name: capacity_card_hours
        data_type: double
        description: Physical cards in the cluster in this hour, where an inventory of your own cluster says.
      - name: shared_idle_gpu_hours
        data_type: double
        description: '{{ doc("shared_idle_gpu_hours") }}'

  - name: monthly_usage
    description: One row for each cluster, month, account, user, virtual cluster and GPU model in which GPUs were held. It has the sources with dates.
    data_tests:
      - unique_key:
          name: monthly_usage_has_its_grain
          arguments: {columns: [source, cluster, month, account, user_id, virtual_cluster, gpu_model], may_be_null: [cluster, account, user_id, virtual_cluster, gpu_model]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: month
        data_type: date
        description: The month's first day. Months are in UTC (Helios as printed).
      - name: account
        data_type: varchar
        description: The account that is billed, where the log has accounts.
      - name: user_id
        data_type: varchar
        description: The submitter.
      - name: virtual_cluster
        data_type: varchar
        description: The virtual cluster or Slurm partition.
      - name: gpu_model
        data_type: varchar
        description: The kind of GPU, where the log or the node says. A span with two kinds is split between them.
      - name: gpu_hours
        data_type: double
        description: GPU time held in the month.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: card_hours
        data_type: double
        description: '{{ doc("card_hours") }}'
      - name: shared_idle_gpu_hours
        data_type: double
        description: '{{ doc("shared_idle_gpu_hours") }}'
