models:
  - name: int_helios__repeated_ids
    description: One row for each job whose id an earlier job of its cluster has.

  - name: int_helios__log
    description: One row for each job, with its key.

  - name: int_helios__jobs
    description: One row for each job.

  - name: int_helios__spans
    description: One row for each job, since Helios records no retries.

  - name: int_helios__placements
    description: One row for each GPU job, with no machine.

  - name: int_helios__capacity_days
    description: One row for each cluster and day. Of repeated days, the last line counts.

  - name: int_helios__capacity
    description: One row for each cluster and hour of those days.

  - name: int_helios__quotas
    description: One row for each virtual cluster and day of the capacity files.

  - name: int_helios__figures
    description: One row for each figure of the authors' cluster summary, and of the paper's Tables 3 and 5.
