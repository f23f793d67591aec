models:
  - name: stg_supercloud__slurm_log
    description: One row for each job.

  - name: stg_supercloud__tres_mapping
    description: One row for each resource id.

  - name: stg_supercloud__labelled_jobids
    description: One row for each label, with its model's family.

  - name: stg_supercloud__node_data
    description: One row for each reading of a node.

  - name: stg_supercloud__gpu_minutes
    description: One row for each GPU file, GPU and minute, on the UTC clock.

  - name: stg_supercloud__cpu_minutes
    description: One row for each CPU file, step, node, task and minute.

  - name: stg_supercloud__cpu_summary
    description: One row for each job, step, node and task.

  - name: stg_supercloud__gpu_samples
    description: One row for each kept sample, with its time in UTC.
