models:
  - name: int_philly__raw_gpus
    description: One row for each attempt and machine in the raw log, with the GPUs that it lists there.

  - name: int_philly__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_philly__raw_reading_totals
    description: Totals of the raw readings, which idle_fractions must agree with.

  - name: int_philly__raw_capacity
    description: Each hour's GPUs in the raw rows, which hourly_cluster_usage must agree with.
