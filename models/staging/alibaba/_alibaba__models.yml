models:
  - name: stg_alibaba__pod_hourly
    description: One row for each loaded pod row, with utilisation for one GPU.

  - name: stg_alibaba__pod_hourly_cpu_sums
    description: One row for each server, hour and priority of the pods without GPUs.

  - name: stg_alibaba__pod_hourly_files
    description: One row for each loaded pod file.

  - name: stg_alibaba__server_hourly
    description: One row for each line of an hour's inventory.

  - name: stg_alibaba__network_hourly
    description: One row for each traffic reading.

  - name: stg_alibaba__job_execution_summary
    description: One row for each span.
