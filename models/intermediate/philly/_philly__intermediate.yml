models:
  - name: int_philly__jobs
    description: One row for each job.

  - name: int_philly__log
    description: One row for each job, with its key.

  - name: int_philly__spans
    description: One row for each attempt.

  - name: int_philly__placements
    description: One row for each attempt and machine, with the union of the GPUs listed there.

  - name: int_philly__gpu_row_hours
    description: One row for each machine, hour and row width in the GPU file.

  - name: int_philly__machine_widths
    description: One row for each machine in the GPU file, with its usual row width.

  - name: int_philly__machine_readings
    description: One row for each machine and minute. Repeated readings are averaged.

  - name: int_philly__other_clocks
    description: One row for each attempt that is observed when the readings' zone label is ignored.

  - name: int_philly__capacity
    description: One row for each hour of the GPU file.

  - name: int_philly__figures
    description: One row for each published figure.

  - name: int_philly__machines
    description: One row for each machine in the published list.
