models:
  - name: int_genai__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_genai__raw_reading_totals
    description: Totals of the raw readings, which idle_fractions must agree with.
