models:
  - name: int_dlrm__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.
