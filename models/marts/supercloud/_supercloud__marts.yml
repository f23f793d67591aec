models:
  - name: supercloud_jobs
    description: One row for each Supercloud job, with what its GPU and CPU series measured.
    data_tests:
      - unique_key:
          name: supercloud_jobs_has_its_grain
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
        description: The hashed user.
      - name: status
        data_type: varchar
        description: As in `jobs`.
      - name: job_type
        data_type: varchar
        description: How the job was launched.
      - name: model
        data_type: varchar
        description: The publisher's label, for the few jobs that have one.
      - name: model_family
        data_type: varchar
        description: The label's family, such as VGG or U-Net.
      - name: run_s
        data_type: double
        description: Seconds run.
      - name: gpus
        data_type: double
        description: GPUs allocated.
      - name: requested_gpus
        data_type: double
        description: GPUs requested, which can differ.
      - name: cpu_cores
        data_type: double
        description: CPU cores allocated.
      - name: memory_gib
        data_type: double
        description: Host memory allocated.
      - name: gpu_hours
        data_type: double
        description: GPU time held.
      - name: gpu_telemetry
        data_type: varchar
        description: One of loaded, unobserved (a file, but no minute of the job in it), not_loaded and not_published. NULL for a job with no GPU and no file.
      - name: gpu_files
        data_type: bigint
        description: GPU files loaded under the job's id.
      - name: repeated_files
        data_type: bigint
        description: GPU files and CPU series beyond the first for the same job and node.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: observed_machine_minutes
        data_type: bigint
        description: As in `idle_fractions`.
      - name: idle_machine_minutes
        data_type: bigint
        description: As in `idle_fractions`.
      - name: idle_fraction
        data_type: double
        description: Idle over observed machine-minutes.
      - name: observed_gpu_minutes
        data_type: double
        description: As in `idle_fractions`.
      - name: gpu_util_pct
        data_type: double
        description: Mean of the job's GPU-minutes.
      - name: peak_gpu_util_pct
        data_type: double
        description: The highest sample.
      - name: peak_gpu_memory_gib
        data_type: double
        description: The most memory in use on one GPU.
      - name: mean_gpu_power_w
        data_type: double
        description: Mean power of one GPU.
      - name: gpu_energy_kwh
        data_type: double
        description: Energy drawn by the GPUs in the observed time. It is not scaled up to the time held.
      - name: mean_cpu_cores_used
        data_type: double
        description: Mean cores busy, summed over nodes, steps and tasks.
      - name: cpu_util_pct
        data_type: double
        description: Mean cores busy over cores allocated.
      - name: peak_rss_gib
        data_type: double
        description: The most resident host memory in a minute, summed over nodes, steps and tasks.
      - name: read_mb
        data_type: double
        description: MB read.
      - name: written_mb
        data_type: double
        description: MB written.

  - name: supercloud_model_families
    description: One row for each family of labelled jobs. Measures cover the jobs whose telemetry is loaded.
    data_tests:
      - unique_key:
          name: supercloud_model_families_has_its_grain
          arguments: {columns: [model_family]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: model_family
        data_type: varchar
        description: VGG, ResNet, Inception, U-Net, BERT, DistilBERT, DimeNet, SchNet, PNA, NNConv, or Other for a new label.
      - name: jobs
        data_type: bigint
        description: Labelled jobs in the log.
      - name: observed_jobs
        data_type: bigint
        description: Those with an observed GPU minute.
      - name: gpu_hours
        data_type: double
        description: GPU time held by all its jobs.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: observed_machine_minutes
        data_type: bigint
        description: Summed over its jobs.
      - name: idle_machine_minutes
        data_type: bigint
        description: Summed over its jobs.
      - name: idle_fraction
        data_type: double
        description: Idle over observed machine-minutes, pooled.
      - name: mean_job_idle_fraction
        data_type: double
        description: The mean of its jobs' idle fractions.
      - name: gpu_util_pct
        data_type: double
        description: Mean of all its observed GPU-minutes.
      - name: peak_gpu_memory_gib
        data_type: double
        description: The highest of its jobs' peaks.
      - name: median_peak_gpu_memory_gib
        data_type: double
        description: The median of its jobs' peaks.
      - name: gpu_energy_kwh
        data_type: double
        description: Energy drawn by the GPUs in the observed time.
      - name: cpu_util_pct
        data_type: double
        description: Cores busy over cores allocated, with jobs weighted by core time.
      - name: peak_rss_gib
        data_type: double
        description: The highest of its jobs' peaks of resident host memory.

  - name: supercloud_node_hours
    description: One row for each node and hour of the node data. Repeated readings are averaged.
    data_tests:
      - unique_key:
          name: supercloud_node_hours_has_its_grain
          arguments: {columns: [machine_id, trace_hour]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: hour_start
        data_type: timestamp
        description: '{{ doc("hour_start") }}'
      - name: readings
        data_type: bigint
        description: Distinct times read, usually 12.
      - name: load_avg
        data_type: double
        description: Mean load average.
      - name: peak_load_avg
        data_type: double
        description: Highest load average.
      - name: free_memory_gib
        data_type: double
        description: Mean free and inactive memory.
      - name: peak_users
        data_type: integer
        description: The most users with processes at one time.
      - name: fs_latency
        data_type: double
        description: Mean file system latency, in the publisher's unstated unit.
      - name: lustre_rpcs
        data_type: double
        description: Mean of the readings' Lustre call totals.

  - name: supercloud_gpu_samples
    description: One row for each sample in the first seconds of a GPU file, with the job's label. It is filled by `--keep-samples`.
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: job_key
        data_type: ubigint
        description: The job's key. NULL if the log lacks the job.
      - name: model
        data_type: varchar
        description: The publisher's label. NULL for a job without one.
      - name: model_family
        data_type: varchar
        description: The family of that model.
      - name: job_id
        data_type: varchar
        description: '{{ doc("job_id") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: sampled_at
        data_type: timestamp
        description: The time in UTC. In autumn's repeated hour it may be an hour late.
      - name: elapsed_s
        data_type: double
        description: Seconds since the file's first sample.
      - name: gpu_index
        data_type: integer
        description: The GPU's slot on the node.
      - name: utilization_gpu_pct
        data_type: double
        description: Share of the sample period in which a kernel ran.
      - name: utilization_memory_pct
        data_type: double
        description: Memory bandwidth in use, not fullness.
      - name: memory_free_mib
        data_type: double
        description: Memory free.
      - name: memory_used_mib
        data_type: double
        description: Memory in use.
      - name: temperature_gpu
        data_type: double
        description: The GPU's temperature, in degrees Celsius.
      - name: temperature_memory
        data_type: double
        description: Its memory's temperature.
      - name: power_draw_w
        data_type: double
        description: Power drawn.
      - name: pcie_link_width_current
        data_type: double
        description: PCIe lanes in use.
      - name: clocks_current_sm_mhz
        data_type: double
        description: The processors' clock. Only some files have it.
      - name: clocks_current_memory_mhz
        data_type: double
        description: The memory's clock. Only some files have it.
      - name: clocks_current_video_mhz
        data_type: double
        description: The video engine's clock. Only some files have it.
      - name: power_limit_w
        data_type: double
        description: The power limit. Only some files have it.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
