models:
  - name: int_acme__log
    description: One row for each job, with its key and status.

  - name: int_acme__jobs
    description: One row for each job.

  - name: int_acme__spans
    description: One row for each job, since Acme records no retries.

  - name: int_acme__placements
    description: One row for each job, with no machine.

  - name: int_acme__capacity
    description: One row for each cluster and hour from its first submission to its last, with the paper's nominal size.

  - name: int_acme__figures
    description: One row for each figure of the README and of the publisher's cluster summary that describes the published files.
