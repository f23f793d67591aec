models:
  - name: int_pai__raw_instances
    description: One row for each raw instance of a listed job, with its GPUs.

  - name: int_pai__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_pai__raw_reading_totals
    description: Totals of the raw readings, which idle_fractions must agree with.

  - name: int_pai__raw_capacity
    description: Each hour's GPUs in the raw rows, which hourly_cluster_usage must agree with.
