models:
  - name: int_supercloud__log
    description: One row for each job, with its key and its GPUs.

  - name: int_supercloud__labels
    description: One row for each labelled job id.

  - name: int_supercloud__jobs
    description: One row for each job.

  - name: int_supercloud__spans
    description: One row for each job. The log has no attempts.

  - name: int_supercloud__placements
    description: One row for each job and node, with an even share of its GPUs.

  - name: int_supercloud__gpu_files
    description: One row for each GPU file of a shard, set beside the log.

  - name: int_supercloud__gpu_minutes
    description: One row for each job, node, GPU and UTC minute of a shard. Repeated readings are averaged.

  - name: int_supercloud__gpu_use
    description: One row for each job and node of a shard, with its energy and peaks.

  - name: int_supercloud__cpu_use
    description: One row for each job of a shard with a CPU series.

  - name: int_supercloud__coverage
    description: One row that says how many GPU jobs have telemetry.

  - name: int_supercloud__figures
    description: One row for each published figure.
