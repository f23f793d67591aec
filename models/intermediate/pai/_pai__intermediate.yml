models:
  - name: int_pai__jobs
    description: One row for each job.

  - name: int_pai__tasks
    description: One row for each job and task.

  - name: int_pai__instances
    description: One row for each instance of a listed job that has a start, with its GPUs and its worker's reading.

  - name: int_pai__spans
    description: One row for each job with an instance that started.

  - name: int_pai__requests
    description: One row for each job, with the GPU models of its tasks.

  - name: int_pai__placements
    description: One row for each usable instance, with its own times.

  - name: int_pai__span_totals
    description: One row for each job with a measured instance.

  - name: int_pai__machines
    description: One row for each machine.

  - name: int_pai__capacity
    description: One row for each hour from the first submission to the last, with the inventory's GPUs.

  - name: int_pai__unlisted
    description: One row for each table with rows whose job is not in the job table.

  - name: int_pai__figures
    description: One row for each published or reported count.
