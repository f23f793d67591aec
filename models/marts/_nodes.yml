models:
  - name: node_demand
    description: One row for each cluster and ten-minute step of its log. It assumes perfect packing onto nodes of 8 GPUs.
    data_tests:
      - unique_key:
          name: node_demand_has_its_grain
          arguments: {columns: [source, cluster, start_offset_s]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: step_start
        data_type: timestamp
        description: The start of the ten minutes. NULL for a trace with a relative clock.
      - name: start_offset_s
        data_type: double
        description: The same, in seconds since the trace's zero.
      - name: peak_gpus
        data_type: double
        description: The most GPUs held at one moment of the step.
      - name: busy_nodes
        data_type: integer
        description: Those GPUs over 8, rounded up.
      - name: total_nodes
        data_type: integer
        description: The hour's capacity over 8, rounded down. Without capacity, the cluster's largest busy_nodes.
      - name: has_capacity
        data_type: boolean
        description: Whether the trace gives this hour's capacity.
      - name: is_covered
        data_type: boolean
        description: Whether the log covers this hour. If not, it may lack jobs, and busy_nodes is too low.

  - name: daily_quotas
    description: One row for each virtual cluster and day on which the trace assigns it GPUs.
    data_tests:
      - unique_key:
          name: daily_quotas_has_its_grain
          arguments: {columns: [source, cluster, virtual_cluster, day]}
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
        description: The day.
      - name: gpus
        data_type: integer
        description: The GPUs assigned. Jobs may have held more.
