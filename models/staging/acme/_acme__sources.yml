sources:
  - name: acme
    schema: raw
    description: Shanghai AI Lab's clusters Seren and Kalos, from March to August 2023.
    config:
      meta:
        known_defects:
          - Kalos's duration and gpu_time include the wait. Both are ignored, and everything comes from the three times.
          - Seren's log has 213,223 fewer GPU jobs than the paper counts, so a GPU that no job holds is not proven free.
          - Three of Kalos's jobs are running and have no end. They hold no GPU time.
          - Capacity is the paper's nominal size. The telemetry names no job, and is not loaded.
    tables:
      - name: job_trace
        identifier: acme__job_trace
        description: One row for each job of each cluster.
        config: {meta: {published_rows: 880740, published_files: 2}}
        columns:
          - name: cluster
            data_type: varchar
            description: From the file's name, or else from its columns.
            config: {meta: {derived: true}}
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: job_id
            data_type: varchar
            description: Digits in Seren, and letters and digits in Kalos.
            config: {meta: {required: true, identifier: true}}
          - name: user
            data_type: varchar
            description: The hashed user.
          - name: node_num
            data_type: integer
            description: Nodes allocated.
          - name: gpu_num
            data_type: integer
            description: GPUs allocated.
            config: {meta: {required: true}}
          - name: cpu_num
            data_type: integer
            description: CPU cores allocated.
          - name: mem_per_pod_gb
            data_type: double
            description: Memory on each node. Kalos only.
            config: {meta: {optional: true}}
          - name: shared_mem_per_pod
            data_type: double
            description: Shared memory on each node. Kalos only.
            config: {meta: {optional: true}}
          - name: type
            data_type: varchar
            description: The kind of work, such as Pretrain or Eval.
          - name: state
            data_type: varchar
            description: How it ended, in Slurm's words.
          - name: submit_time
            data_type: timestamp
            description: Submission, in UTC.
            config: {meta: {required: true}}
          - name: start_time
            data_type: timestamp
            description: Start, in UTC.
          - name: end_time
            data_type: timestamp
            description: End, in UTC.
          - name: fail_time
            data_type: timestamp
            description: When it failed. Kalos only.
            config: {meta: {optional: true}}
          - name: stop_time
            data_type: timestamp
            description: When it was stopped. Kalos only.
            config: {meta: {optional: true}}
          - name: duration
            data_type: double
            description: Seconds run. In Kalos it includes the wait.
            config: {meta: {optional: true}}
          - name: queue
            data_type: double
            description: Seconds waited.
            config: {meta: {optional: true}}
          - name: gpu_time
            data_type: double
            description: GPUs times duration.
            config: {meta: {optional: true}}
