sources:
  - name: dlrm
    schema: raw
    description: Alibaba's cluster-trace-gpu-v2025, 31 days of recommendation services.
    config:
      meta:
        known_defects:
          - An empty time lies outside the window. Such a span runs from or to the window's edge, and is censored.
          - The window's end is not published. The file's latest time, 2,677,541 s, stands for it.
          - Times carry floating-point noise, and are rounded to whole seconds.
          - There are no outcomes, machines or readings.
    tables:
      - name: disaggregated_dlrm_trace
        identifier: dlrm__disaggregated_dlrm_trace
        description: One row for each instance of a service.
        config: {meta: {published_rows: 23871}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: instance_sn
            data_type: varchar
            description: The instance's name.
            config: {meta: {required: true}}
          - name: role
            data_type: varchar
            description: HN has a GPU, and CN has none.
            config: {meta: {required: true}}
          - name: app_name
            data_type: varchar
            description: Its service.
          - name: cpu_request
            data_type: integer
            description: Virtual CPUs requested.
          - name: cpu_limit
            data_type: integer
            description: The most that it may use.
            config: {meta: {optional: true}}
          - name: gpu_request
            data_type: integer
            description: GPUs requested.
            config: {meta: {required: true}}
          - name: gpu_limit
            data_type: integer
            description: The most that it may use.
            config: {meta: {optional: true}}
          - name: rdma_request
            data_type: integer
            description: Percent of a network card requested.
            config: {meta: {optional: true}}
          - name: rdma_limit
            data_type: integer
            description: The most that it may use.
            config: {meta: {optional: true}}
          - name: memory_request
            data_type: double
            description: GiB of memory requested.
          - name: memory_limit
            data_type: double
            description: The most that it may use.
            config: {meta: {optional: true}}
          - name: disk_request
            data_type: double
            description: GiB of disk requested.
            config: {meta: {optional: true}}
          - name: disk_limit
            data_type: double
            description: The most that it may use.
            config: {meta: {optional: true}}
          - name: max_instance_per_node
            data_type: integer
            description: How many of the service's instances may share a node, or -1 for any number.
            config: {meta: {optional: true}}
          - name: creation_time
            data_type: double
            description: Seconds from the trace's start. Empty if it was earlier.
          - name: scheduled_time
            data_type: double
            description: When it was given a node. Empty if that was before the trace.
          - name: deletion_time
            data_type: double
            description: When it was deleted. Empty if that was after the trace.
