sources:
  - name: openb
    schema: raw
    description: Alibaba's cluster-trace-gpu-v2023, a sample of pods that share GPUs.
    config:
      meta:
        known_defects:
          - Every pod has a deletion time, running and pending ones too. A pod deleted at 12,902,960 s is taken to outlive the trace.
          - The pods are a small sample of the cluster's, so capacity is NULL.
          - Only 27 pods are created before day 115. They are presumably survivors from before the window.
          - The other pod lists are resampled or relabelled copies of the default one. Only one list is ever loaded.
    tables:
      - name: pod_list
        identifier: openb__pod_list
        description: One row for each pod.
        config: {meta: {published_rows: 8152}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: name
            data_type: varchar
            description: The pod's name.
            config: {meta: {required: true}}
          - name: cpu_milli
            data_type: bigint
            description: Thousandths of a CPU core requested.
          - name: memory_mib
            data_type: bigint
            description: Memory requested.
          - name: num_gpu
            data_type: integer
            description: GPUs requested.
            config: {meta: {required: true}}
          - name: gpu_milli
            data_type: integer
            description: Thousandths of each of those GPUs.
            config: {meta: {required: true}}
          - name: gpu_spec
            data_type: varchar
            description: The GPU models that it would accept.
            config: {meta: {optional: true}}
          - name: qos
            data_type: varchar
            description: The quality-of-service class.
          - name: pod_phase
            data_type: varchar
            description: The last phase seen.
          - name: creation_time
            data_type: double
            description: Seconds from the first pod's creation.
            config: {meta: {required: true}}
          - name: deletion_time
            data_type: double
            description: Deletion, or the end of observation.
          - name: scheduled_time
            data_type: double
            description: When it was given a node. Empty for a pending pod.

      - name: node_list
        identifier: openb__node_list
        description: One row for each node.
        config: {meta: {published_rows: 1523}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: sn
            data_type: varchar
            description: The node's name.
            config: {meta: {required: true}}
          - name: cpu_milli
            data_type: bigint
            description: Thousandths of a CPU core.
          - name: memory_mib
            data_type: bigint
            description: Memory.
          - name: gpu
            data_type: integer
            description: GPUs.
          - name: model
            data_type: varchar
            description: The kind of GPU.
