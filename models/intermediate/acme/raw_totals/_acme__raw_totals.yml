models:
  - name: int_acme__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.
