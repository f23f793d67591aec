models:
  - name: machines
    description: One row for each machine in the latest inventory. For a trace that lists its machines by the hour, each that it lists.
    data_tests:
      - unique_key:
          name: machines_has_its_grain
          arguments: {columns: [source, cluster, machine_id], may_be_null: [cluster]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: machine_id
        data_type: varchar
        description: The machine, as the inventory names it.
      - name: gpu_model
        data_type: varchar
        description: The kind of GPU. NULL without GPUs, or where the inventory does not say.
      - name: gpus
        data_type: integer
        description: Its GPUs, as the scheduler hands them out. Each MIG slice or time slice is one.
      - name: cards
        data_type: integer
        description: Its physical GPUs. For a Slurm node with MIG, the fewest that its slices need. NULL where that is unknown.
      - name: cpu_cores
        data_type: double
        description: Its CPU cores, as the scheduler counts them.
      - name: memory_gib
        data_type: double
        description: Its host memory.
      - name: partitions
        data_type: varchar
        description: The Slurm partitions that it is in, separated by commas.
      - name: largest_placement_gpus
        data_type: double
        description: The most GPUs that one span held on it. More than `gpus` is a warning.
      - name: gpus_by_model
        data_type: integer[]
        description: Where `gpu_model` joins several models with `+`, the GPUs of each, in that order. Otherwise NULL, as it is where some have no model.

  - name: placements
    description: One row for each span and machine that it ran on, where the log names machines.
    data_tests:
      - unique_key:
          name: placements_has_its_grain
          arguments: {columns: [job_key, span_number, machine_id]}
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
        description: The machine, node or server.
      - name: gpus
        data_type: double
        description: GPUs held there. Where a log gives only totals, an even share. For PAI, the most that its instances held at once.
      - name: gpu_indexes
        data_type: integer[]
        description: Which GPUs those were, numbered as published. NULL where the log does not say.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: gpu_allocations
    description: One row for each span, machine and GPU model, with who is billed for it. It has the spans with dates that held GPUs or have readings. Statements and monthly_usage are made from it.
    data_tests:
      - unique_key:
          name: gpu_allocations_has_its_grain
          arguments: {columns: [job_key, span_number, machine_id, gpu_model], may_be_null: [machine_id, gpu_model]}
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
      - name: gpu_model
        data_type: varchar
        description: The kind of GPU, where the log or the node says.
      - name: is_gpu_model_from_node
        data_type: boolean
        description: Whether the log names no model, and the node does.
      - name: account
        data_type: varchar
        description: The span's account.
      - name: user_id
        data_type: varchar
        description: The submitter.
      - name: virtual_cluster
        data_type: varchar
        description: The span's virtual cluster or Slurm partition.
      - name: qos
        data_type: varchar
        description: The span's quality of service.
      - name: started_at
        data_type: timestamp
        description: When the span started.
      - name: ended_at
        data_type: timestamp
        description: When it ended, or the time up to which it is counted.
      - name: gpus
        data_type: double
        description: GPUs of this model held there, as the scheduler counts them. Where a log gives only totals, an even share.
      - name: cards
        data_type: double
        description: The same in physical cards. NULL where a part's share of a card is unknown.
      - name: model_fraction
        data_type: double
        description: This model's share of the span's GPUs, by which their readings are split.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: telemetry_hosts
    description: One row for each day pulled from Prometheus and each host with samples, or machine on which GPUs were held.
    data_tests:
      - unique_key:
          name: telemetry_hosts_has_its_grain
          arguments: {columns: [source, cluster, day, host, machine_id], may_be_null: [host, machine_id]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: day
        data_type: date
        description: The day, in UTC.
      - name: host
        data_type: varchar
        description: The host, as Prometheus names it. NULL for a machine with no samples that day.
      - name: machine_id
        data_type: varchar
        description: The machine, as the jobs name it. NULL for a host that matches none.
      - name: gpus
        data_type: integer
        description: The GPUs and MIG slices that the host has samples of.
      - name: scrape_period_s
        data_type: double
        description: The usual time between two samples. A minute's reading rests on that few looks.
      - name: observed_gpu_minutes
        data_type: bigint
        description: Minutes in which one of the host's GPUs has a reading, whether a job held it or not.
      - name: idle_gpu_minutes
        data_type: bigint
        description: Those of them in which the reading is exactly 0.
      - name: held_gpu_hours
        data_type: double
        description: GPU time that jobs held there, between the day's first and last sample of the cluster.
      - name: attributed_gpu_hours
        data_type: double
        description: The part of that for which a reading could be given to a job. NULL where none could.
