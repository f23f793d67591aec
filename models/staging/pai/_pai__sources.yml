sources:
  - name: pai
    schema: raw
    description: Alibaba's cluster-trace-gpu-v2020, two months of its machine-learning platform.
    config:
      meta:
        known_defects:
          - At least 30% of instances lack a start or an end. They hold no GPU time, so held time is a lower bound.
          - A job's start_time is its submission. Only instances show when work began.
          - A sensor row is one worker's mean over its whole life, and 40% of instances have one. A 0 may be a failed collection.
          - An empty plan_gpu is read as no GPU.
    tables:
      - name: job_table
        identifier: pai__job_table
        description: One row for each job.
        config: {meta: {published_rows: 1055501}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: job_name
            data_type: varchar
            description: The job's id.
            config: {meta: {required: true}}
          - name: inst_id
            data_type: varchar
            description: A second id of the job.
          - name: user
            data_type: varchar
            description: The hashed user.
          - name: status
            data_type: varchar
            description: The last state seen.
          - name: start_time
            data_type: double
            description: The submission, in seconds on a shifted clock.
          - name: end_time
            data_type: double
            description: The end, on the same clock. Empty or 0 where it is missing.

      - name: task_table
        identifier: pai__task_table
        description: One row for each role in a job.
        config: {meta: {published_rows: 1261050}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: job_name
            data_type: varchar
            description: The job's id.
            config: {meta: {required: true}}
          - name: task_name
            data_type: varchar
            description: The task's role, such as worker or ps.
          - name: inst_num
            data_type: double
            description: Instances planned.
          - name: status
            data_type: varchar
            description: The last state seen.
          - name: start_time
            data_type: double
            description: Usually the job's submission.
          - name: end_time
            data_type: double
            description: The end, on the same clock. Empty or 0 where it is missing.
          - name: plan_cpu
            data_type: double
            description: Percent of a core for each instance.
          - name: plan_mem
            data_type: double
            description: GB for each instance.
          - name: plan_gpu
            data_type: double
            description: Percent of a GPU for each instance.
          - name: gpu_type
            data_type: varchar
            description: The kind of GPU.

      - name: instance_table
        identifier: pai__instance_table
        description: One row for each instance of a task.
        config: {meta: {published_rows: 7522002}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: job_name
            data_type: varchar
            description: The job's id.
            config: {meta: {required: true}}
          - name: task_name
            data_type: varchar
            description: The task's role, such as worker or ps.
          - name: inst_name
            data_type: varchar
            description: The instance's id.
          - name: worker_name
            data_type: varchar
            description: The container. One may run several instances in turn.
          - name: inst_id
            data_type: varchar
            description: A second id of the job.
          - name: status
            data_type: varchar
            description: The last state seen.
          - name: start_time
            data_type: double
            description: When it began to run. Empty or 0 where it is missing.
          - name: end_time
            data_type: double
            description: The end, on the same clock. Empty or 0 where it is missing.
          - name: machine
            data_type: varchar
            description: The machine's id.

      - name: sensor_table
        identifier: pai__sensor_table
        description: One row for each measured worker, with means over its life.
        config: {meta: {published_rows: 3033232}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: job_name
            data_type: varchar
            description: The job's id.
          - name: task_name
            data_type: varchar
            description: The task's role, such as worker or ps.
          - name: worker_name
            data_type: varchar
            description: The container. One may run several instances in turn.
            config: {meta: {required: true}}
          - name: inst_id
            data_type: varchar
            description: A second id of the job.
          - name: machine
            data_type: varchar
            description: The machine's id.
          - name: gpu_name
            data_type: varchar
            description: The GPU's device file.
          - name: cpu_usage
            data_type: double
            description: Percent of one core.
          - name: gpu_wrk_util
            data_type: double
            description: Percent of one GPU.
          - name: avg_mem
            data_type: double
            description: Mean host memory, in GB.
          - name: max_mem
            data_type: double
            description: Most host memory, in GB.
          - name: avg_gpu_wrk_mem
            data_type: double
            description: Mean GPU memory, in GB.
          - name: max_gpu_wrk_mem
            data_type: double
            description: Most GPU memory, in GB.
          - name: read
            data_type: double
            description: Bytes received over the network.
          - name: write
            data_type: double
            description: Bytes sent over the network.
          - name: read_count
            data_type: double
            description: Network reads.
          - name: write_count
            data_type: double
            description: Network writes.

      - name: group_tag_table
        identifier: pai__group_tag_table
        description: One row for each job, with its labels.
        config: {meta: {published_rows: 1055032}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: inst_id
            data_type: varchar
            description: A second id of the job.
            config: {meta: {required: true}}
          - name: user
            data_type: varchar
            description: The hashed user.
          - name: gpu_type_spec
            data_type: varchar
            description: The kind of GPU that it asked for.
          - name: group
            data_type: varchar
            description: The same for jobs that repeat the same work.
          - name: workload
            data_type: varchar
            description: The kind of model, where the publisher knows it.

      - name: machine_spec
        identifier: pai__machine_spec
        description: One row for each machine.
        config: {meta: {published_rows: 1897}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: machine
            data_type: varchar
            description: The machine's id.
            config: {meta: {required: true}}
          - name: gpu_type
            data_type: varchar
            description: The kind of GPU, or CPU for none.
          - name: cap_cpu
            data_type: integer
            description: CPU cores.
          - name: cap_mem
            data_type: integer
            description: GB of memory.
          - name: cap_gpu
            data_type: integer
            description: GPUs.
