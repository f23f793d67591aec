models:
  - name: stg_philly__cluster_job_log
    description: One row for each job.

  - name: stg_philly__cluster_gpu_util
    description: One row for each machine and minute, in UTC.

  - name: stg_philly__cluster_cpu_util
    description: One row for each machine and minute, in UTC.

  - name: stg_philly__cluster_mem_util
    description: One row for each machine and minute, in UTC.

  - name: stg_philly__cluster_machine_list
    description: One row for each line of the machine list.
