models:
  - name: int_slurm__raw_records
    description: One row for each record in the raw exports, from the export that knew most about it.

  - name: int_slurm__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_slurm__raw_reading_totals
    description: Totals of the raw readings, which idle_fractions must agree with.

  - name: int_slurm__raw_logs
    description: One row for each nvidia-smi log.

  - name: int_slurm__raw_log_totals
    description: Those totals for the nvidia-smi logs.

  - name: int_slurm__raw_sample_totals
    description: Those totals for the samples from Prometheus.

  - name: int_slurm__raw_attempts
    description: One row for each raw record, with its GPUs and their models.

  - name: int_slurm__raw_capacity
    description: The GPUs on each date that a capacity file lists, which hourly_cluster_usage must agree with.

  - name: int_slurm__raw_model_totals
    description: Each model's GPU time in the raw rows, which monthly_usage must agree with.
