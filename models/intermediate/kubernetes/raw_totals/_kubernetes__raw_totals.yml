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

  - name: int_kubernetes__raw_devices
    description: For each day, one row for each GPU and owner in the raw samples, with its node, and the `uid` of a pod that holds it without a request.

  - name: int_kubernetes__raw_held
    description: One row for each pod in the raw rows, with the GPUs that it holds.
