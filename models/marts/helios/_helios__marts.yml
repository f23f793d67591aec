models:
  - name: helios_vc_daily
    description: One row for each Helios cluster, virtual cluster and day with capacity or activity.
    data_tests:
      - unique_key:
          name: helios_vc_daily_has_its_grain
          arguments: {columns: [cluster, virtual_cluster, day], may_be_null: [virtual_cluster]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: virtual_cluster
        data_type: varchar
        description: The virtual cluster. Names repeat across clusters.
      - name: day
        data_type: date
        description: The day, as printed.
      - name: capacity_gpus
        data_type: integer
        description: GPUs assigned that day; no hard quota. NULL where the capacity file has no value.
      - name: held_gpu_hours
        data_type: double
        description: GPU time held that day. NULL where the cluster's log is not loaded.
      - name: held_fraction
        data_type: double
        description: Held over assigned GPU-hours. It can pass 1.
      - name: gpu_jobs_submitted
        data_type: bigint
        description: GPU jobs submitted that day.
      - name: mean_wait_s
        data_type: double
        description: Their mean wait.
      - name: median_wait_s
        data_type: double
        description: Their median wait.
      - name: max_wait_s
        data_type: double
        description: Their longest wait.
