models:
  - name: stg_acme__job_trace
    description: One row for each job.
