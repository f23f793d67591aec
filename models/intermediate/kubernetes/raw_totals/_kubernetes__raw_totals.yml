models:
  - name: int_kubernetes__raw_pods
    description: One row for each pod in the raw rows.

  - name: int_kubernetes__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_kubernetes__raw_reading_totals
    description: Totals of the raw readings, which idle_fractions must agree with.

  - name: int_kubernetes__raw_capacity
    description: Each hour's GPUs in the raw rows, which hourly_cluster_usage must agree with.

  - name: int_kubernetes__raw_model_totals
    description: Each model's GPU time in the raw rows, which monthly_usage must agree with.
