models:
  - name: stg_helios__cluster_log
    description: One row for each job.

  - name: stg_helios__cluster_gpu_number
    description: One row for each line of a capacity file.
