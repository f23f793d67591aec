models:
  - name: int_alibaba__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_alibaba__raw_reading_totals
    description: One row for each day, with totals of its raw pod rows, which the marts must agree with.

  - name: int_alibaba__raw_capacity
    description: Each hour's GPUs in the raw rows, which hourly_cluster_usage must agree with.
