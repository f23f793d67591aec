models:
  - name: int_supercloud__raw_jobs
    description: One row for each job in the raw log, without the numbers that stand for no time.

  - name: int_supercloud__raw_job_totals
    description: Totals of the raw rows, which the job marts must agree with.

  - name: int_supercloud__raw_node_readings
    description: One row for each job and node of a shard, with totals of its raw readings.

  - name: int_supercloud__raw_reading_totals
    description: Totals of the raw readings, which idle_fractions must agree with.
