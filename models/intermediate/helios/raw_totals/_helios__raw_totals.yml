models:
  - name: int_helios__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_helios__raw_capacity
    description: Each hour's GPUs in the raw rows, which hourly_cluster_usage must agree with.
