models:
  - name: int_acme__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_acme__raw_capacity
    description: Each hour's GPUs in the raw rows, which hourly_cluster_usage must agree with.

  - name: int_acme__raw_model_totals
    description: Each model's GPU time in the raw rows, which monthly_usage must agree with.
