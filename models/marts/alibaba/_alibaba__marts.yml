models:
  - name: alibaba_server_hours
    description: One row for each server and hour that the inventory, a pod or a traffic reading names. Pod measures are NULL where that hour's pod file is not loaded.
    data_tests:
      - unique_key:
          name: alibaba_server_hours_has_its_grain
          arguments: {columns: [machine_id, trace_hour], may_be_null: [machine_id]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: is_listed
        data_type: boolean
        description: Whether the inventory has the server in this hour. If not, the next five columns are NULL.
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: switch_id
        data_type: varchar
        description: The access switch. NULL before day 109.
      - name: gpu_model
        data_type: varchar
        description: The GPU model, as published.
      - name: gpus
        data_type: double
        description: GPUs in the server.
      - name: cpu_cores
        data_type: double
        description: CPU cores in the server.
      - name: pod_rows
        data_type: bigint
        description: Pod rows on the server, with or without GPUs.
      - name: hp_pod_rows
        data_type: bigint
        description: Those of high priority.
      - name: held_gpu_hours
        data_type: double
        description: GPU time held by all pods. Never capped at `gpus`.
      - name: hp_gpu_hours
        data_type: double
        description: GPU time of high-priority pods that request GPUs and are not on standby.
      - name: standby_gpu_hours
        data_type: double
        description: GPU time of high-priority pods that request GPUs and are on standby.
      - name: lp_gpu_hours
        data_type: double
        description: GPU time of low-priority pods that request GPUs.
      - name: lp_standby_gpu_hours
        data_type: double
        description: The part of `lp_gpu_hours` on standby.
      - name: hp_requested_gpus
        data_type: double
        description: GPUs requested by high-priority pods. A pod that ran for minutes counts in full.
      - name: requested_cpu_cores
        data_type: double
        description: CPU cores requested by all pods, counted likewise.
      - name: hp_requested_cpu_cores
        data_type: double
        description: CPU cores requested by high-priority pods, counted likewise.
      - name: job_types
        data_type: varchar
        description: Which of dev, offline_inference, online_inference and training request GPUs here, joined by commas.
      - name: has_network_row
        data_type: boolean
        description: Whether network_hourly has the server in this hour.
      - name: received_gibps
        data_type: double
        description: Mean traffic received, in GiB a second.
      - name: sent_gibps
        data_type: double
        description: Mean traffic sent, in GiB a second.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: alibaba_fleet_hours
    description: One row for each hour, cluster, GPU model, job type and priority in which GPUs were held.
    data_tests:
      - unique_key:
          name: alibaba_fleet_hours_has_its_grain
          arguments: {columns: [trace_hour, cluster, gpu_model, job_type, priority], may_be_null: [cluster, gpu_model, job_type, priority]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: gpu_model
        data_type: varchar
        description: The GPU model, as published.
      - name: job_type
        data_type: varchar
        description: The kind of job.
      - name: priority
        data_type: varchar
        description: HP, LP or Other.
      - name: pod_rows
        data_type: bigint
        description: Pod rows that held GPU time.
      - name: gpu_hours
        data_type: double
        description: GPU time held.
      - name: standby_gpu_hours
        data_type: double
        description: The part held by pods on standby, which the trace details on days 109 to 115 only.
      - name: observed_gpu_hours
        data_type: double
        description: '{{ doc("observed_gpu_hours") }}'
      - name: idle_gpu_hours
        data_type: double
        description: '{{ doc("idle_gpu_hours") }}'
      - name: gpu_util_pct
        data_type: double
        description: Mean utilisation of one GPU, weighted by the time held.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: alibaba_standby_hours
    description: One row for each hour, cluster and GPU model, with the capacity on standby and how much of it low-priority pods use. The trace details standby on days 109 to 115 only. Unlisted servers have no cluster or model.
    data_tests:
      - unique_key:
          name: alibaba_standby_hours_has_its_grain
          arguments: {columns: [trace_hour, cluster, gpu_model], may_be_null: [cluster, gpu_model]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: gpu_model
        data_type: varchar
        description: The GPU model, as published.
      - name: listed_servers
        data_type: bigint
        description: Servers in the inventory.
      - name: capacity_gpu_hours
        data_type: double
        description: Their GPUs.
      - name: hp_gpu_hours
        data_type: double
        description: GPU time of high-priority pods that are not on standby.
      - name: lp_gpu_hours
        data_type: double
        description: GPU time of low-priority pods.
      - name: standby_gpu_hours
        data_type: double
        description: GPU time of high-priority pods on standby.
      - name: harvested_gpu_hours
        data_type: double
        description: The smaller of standby and low-priority time on each server, summed. An upper bound, since the trace does not say which GPUs a pod has.
      - name: harvested_fraction
        data_type: double
        description: Harvested over standby time. NULL without standby time.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'

  - name: alibaba_fragmentation
    description: One row for each hour, cluster, GPU model and request shape, splitting the free GPUs into those that such requests could fill and three reasons why not. Only hours with both pod and server files.
    data_tests:
      - unique_key:
          name: alibaba_fragmentation_has_its_grain
          arguments: {columns: [trace_hour, cluster, gpu_model, request_gpus, request_cpu_cores], may_be_null: [cluster, gpu_model]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: day
        data_type: integer
        description: The day of the trace, from 0.
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: gpu_model
        data_type: varchar
        description: The GPU model, as published.
      - name: request_gpus
        data_type: integer
        description: GPUs of the request that is tried.
      - name: request_cpu_cores
        data_type: integer
        description: CPU cores of that request.
      - name: free_gpus
        data_type: double
        description: GPUs not taken by high-priority pods or by standby capacity that nobody borrows. The sum of the next four columns.
      - name: usable_gpus
        data_type: double
        description: GPUs that requests of this shape could fill, each on one server.
      - name: fractional_gpus
        data_type: double
        description: Parts of GPUs.
      - name: stranded_gpus
        data_type: double
        description: Whole GPUs too few on their server for another request.
      - name: short_of_cpu_gpus
        data_type: double
        description: GPUs that would make up a request, on servers without the cores for it.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
